package control

import "time"

// Clock is a cluster's time, and how far that is ahead of the system's.
type Clock struct {
	Time  time.Time `json:"time"`
	Ahead string    `json:"ahead"`
}

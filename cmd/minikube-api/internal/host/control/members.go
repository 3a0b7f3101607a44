package control

import "time"

// MemberQuery is the argument of member/list.
type MemberQuery struct {
	Tail int // how many log entries to show of each member
}

// MemberDelay is the argument of member/delay.
type MemberDelay struct {
	Who   string
	Delay time.Duration
}

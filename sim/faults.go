package sim

import (
	"fmt"
	"path"
	"time"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// Match selects requests for objects. An empty field fits any request. Discovery and health checks never match.
type Match struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection. An apply is a patch.
	Verb string
	// Resource is named as in RBAC, with its group if you like: pods, deployments.apps, pods/status. A resource
	// does not stand for its subresources.
	Resource string
	// Namespace is the one in the request's path. A list or watch of all namespaces has none.
	Namespace string
	// Name is the object's. A list or watch has one only if it selects by metadata.name.
	Name string
	// User is who asks: admin for [Cluster.RESTConfig]. The built-in controllers' names start with "system:".
	User string
}

// Fault says what goes wrong with the requests that it matches. If several match, the oldest strikes.
type Fault struct {
	Match Match
	// Times is how many requests it strikes. Zero means all of them, until it is removed.
	Times int

	// Delay holds a request before anything else happens to it.
	Delay time.Duration
	// Status answers with this HTTP status, from 400 to 599, and leaves the request undone. 409 is a Conflict.
	Status int
	// RetryAfter is sent with the Status, in whole seconds. client-go then retries a 429 or 5xx by itself.
	RetryAfter time.Duration
	// AfterCommit carries out a write, and then reports the Status, 504 by default: the client cannot know that
	// it happened. A write that fails by itself gets its true answer, and does not count.
	AfterCommit bool

	// Watch strikes the watches that are open, and then new ones. It goes with no other effect.
	Watch WatchFault
}

// WatchFault is a way for a watch to fail.
type WatchFault string

const (
	// DropWatch ends the stream. An informer resumes from the last version that it saw.
	DropWatch WatchFault = apifault.Drop
	// ExpireWatch ends the stream with 410 Expired. An informer lists everything again.
	ExpireWatch WatchFault = apifault.Expire
	// HoldWatch keeps the stream open and holds its events back until the fault is removed, so that an informer's
	// cache goes stale. An informer that starts meanwhile does not sync.
	HoldWatch WatchFault = apifault.Hold
)

// ActiveFault is a [Fault] that has been injected.
type ActiveFault struct{ active *apifault.Active }

// Fired counts the requests that the fault has struck.
func (f *ActiveFault) Fired() int { return f.active.Fired() }

// Remove ends the fault, and lets go of the requests that it delays and the events that it holds.
func (f *ActiveFault) Remove() { f.active.Remove() }

// Inject starts a fault in every API server.
func (c *Cluster) Inject(f Fault) (*ActiveFault, error) {
	active, err := c.faults.Add(apifault.Fault{
		Match: apifault.Match(f.Match), Times: f.Times, Delay: f.Delay,
		Status: f.Status, RetryAfter: f.RetryAfter, AfterCommit: f.AfterCommit, Watch: string(f.Watch),
	})
	if err != nil {
		return nil, err
	}
	return &ActiveFault{active}, nil
}

// Request is what an API server was asked, and how it answered.
type Request struct {
	Time        time.Time `json:"time"`
	Server      string    `json:"server"`
	User        string    `json:"user"`
	Verb        string    `json:"verb"`
	Group       string    `json:"group"`
	Resource    string    `json:"resource"`
	Subresource string    `json:"subresource"`
	Namespace   string    `json:"namespace"`
	Name        string    `json:"name"`
	// Code is the HTTP status of the answer, or zero if the client left before anything was done.
	Code int `json:"code"`
	// Message is the start of the server's reason for a refusal.
	Message string `json:"message,omitempty"`
	// Revision is the resourceVersion that a write made, whatever the client was told. It is zero if there is none,
	// or if the server never learned, as when it answers 504 for want of a quorum.
	Revision int64 `json:"revision,omitempty"`
	// Faulted is true if a fault struck the request as it arrived.
	Faulted bool `json:"faulted"`
}

// String describes the request in a line, as "admin create configmaps default/note: 201".
func (r Request) String() string {
	line := r.User + " " + r.Verb + " " + path.Join(r.Resource, r.Subresource)
	if target := path.Join(r.Namespace, r.Name); target != "" {
		line += " " + target
	}
	line += fmt.Sprint(": ", r.Code)
	if r.Faulted {
		line += " (fault)"
	}
	return terminal.Line(line)
}

// Requests returns those that match among the last 10,000, in the order in which their answers began.
func (c *Cluster) Requests(m Match) []Request {
	logged := c.faults.Log.Requests(apifault.Match(m).Selects)
	requests := make([]Request, len(logged))
	for i, r := range logged {
		requests[i] = Request(r)
	}
	return requests
}

package clustertest

import (
	"sync"
	"testing"
	"time"
)

// Match selects requests for objects. An empty field fits any request.
type Match struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection. An apply is a patch.
	Verb string
	// Resource is named as in RBAC, with its group if you like: pods, deployments.apps, pods/status.
	Resource        string
	Namespace, Name string
	// User is who asks: admin for [Cluster.Kubeconfig]. The built-in controllers' names start with "system:".
	User string
}

// Fault says what goes wrong with the requests that it matches. If several match, the oldest strikes.
type Fault struct {
	Match Match
	// Times is how many requests it strikes. Zero means all of them, until it is removed.
	Times int

	// Delay holds a request before anything else happens to it.
	Delay time.Duration
	// Status answers with this HTTP status, from 400 to 599, and leaves the request undone.
	Status int
	// RetryAfter is sent with the Status, in whole seconds.
	RetryAfter time.Duration
	// AfterCommit carries out a write, and then reports the Status, 504 by default.
	AfterCommit bool

	// Watch is "drop" to end watches, "expire" to end them with 410, or "hold" to hold their events back.
	Watch string
}

// ActiveFault is a [Fault] that has been injected.
type ActiveFault struct {
	cluster *Cluster
	id      int

	mu      sync.Mutex
	removed bool
	fired   int // once it is removed
}

// Inject starts a fault. If it has not fired by the end, the test fails: it did not test what it meant to.
func (c *Cluster) Inject(t testing.TB, f Fault) *ActiveFault {
	t.Helper()
	active := &ActiveFault{cluster: c}
	c.Call(t, "fault/add", map[string]any{
		"verb": f.Match.Verb, "resource": f.Match.Resource, "namespace": f.Match.Namespace, "name": f.Match.Name, "user": f.Match.User,
		"times": f.Times, "delay": f.Delay.String(), "status": f.Status, "retryAfter": f.RetryAfter.String(),
		"afterCommit": f.AfterCommit, "watch": f.Watch,
	}, &active.id)
	return active
}

// Fired counts the requests that the fault has struck.
func (f *ActiveFault) Fired(t testing.TB) int {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	var faults []struct{ ID, Fired int }
	f.cluster.Call(t, "fault/list", nil, &faults)
	for _, fault := range faults {
		if fault.ID == f.id {
			return fault.Fired
		}
	}
	return f.fired
}

// Remove ends the fault, and lets go of the requests that it delays and the events that it holds.
func (f *ActiveFault) Remove(t testing.TB) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.removed {
		f.cluster.Call(t, "fault/remove", f.id, &f.fired)
		f.removed = true
	}
}

// Request is what an API server was asked, and how it answered.
type Request struct {
	Time                         time.Time
	User, Verb                   string
	Group, Resource, Subresource string
	Namespace, Name              string
	// Code is the HTTP status of the answer, and Message the server's reason for a refusal.
	Code    int
	Message string
	// Revision is the resourceVersion that a write made, whatever the client was told.
	Revision int64
	// Faulted is true if a fault struck the request.
	Faulted bool
}

// Requests returns those that match among the last 10,000, oldest first.
func (c *Cluster) Requests(t testing.TB, m Match) (requests []Request) {
	t.Helper()
	c.Call(t, "requests", m, &requests)
	return requests
}

// PodRule scripts the containers that match its Image, in which * stands for any text, and its Selector of Pod
// labels. Either may be empty. Its Settings are the names and values of annotations, without "minikube-api/":
//
//	clustertest.PodRule{Image: "postgres", Settings: map[string]string{"ready-delay": "2s"}}
type PodRule struct {
	Image, Selector string
	Settings        map[string]string
}

// AddPodRule also applies to the containers that run already.
func (c *Cluster) AddPodRule(t testing.TB, rule PodRule) {
	t.Helper()
	c.Call(t, "rule/add", rule, nil)
}

package chaos

import (
	"fmt"
	"time"
)

// A history is all that the checks go by. Its times count from the start of the run.
type history struct {
	inherited  inheritance
	growth     *growth // nil if it was not measured
	operations []operation
	watches    []watchRun
	terms      []term
	strikes    []strike
	mishaps    []string // members that stopped by themselves, panics, and repairs that did not bring writes back

	lost     []operation // acknowledged, and missing from a list
	final    snapshot
	hashes   []hash
	workload *workload // nil if there are no controllers to run it
}

// The verbs. Every value is written by one request only, so a value also says who wrote it.
const (
	create = "create"
	update = "update" // only if the object is as the client last saw it
	patch  = "patch"
	remove = "delete"
	get    = "get"
	list   = "list"
)

type outcome string

const (
	done     outcome = "ok"
	notFound outcome = "not found"
	exists   outcome = "already exists"
	conflict outcome = "conflict"
	refused  outcome = "refused" // the server says that it did nothing
	unknown  outcome = "unknown"
)

// An operation is a request about one object, and its answer.
type operation struct {
	client         int
	verb, key      string
	value          string // written, or read
	expect         string // by an update
	outcome        outcome
	revision       int64 // of the value
	sent, answered time.Duration
}

func (o operation) reads() bool { return o.verb == get || o.verb == list }

// puts reports whether the request tries to store its value.
func (o operation) puts() bool { return !o.reads() && o.verb != remove }

func (o operation) acknowledged() bool { return !o.reads() && o.outcome == done }

func (o operation) brief() string {
	switch {
	case o.reads() && o.outcome == done:
		return fmt.Sprintf("%s %s: %s", o.verb, o.key, o.value)
	case o.verb == update:
		return fmt.Sprintf("update %s from %s to %s: %s", o.key, o.expect, o.value, o.outcome)
	case o.puts():
		return fmt.Sprintf("%s %s = %s: %s", o.verb, o.key, o.value, o.outcome)
	}
	return fmt.Sprintf("%s %s: %s", o.verb, o.key, o.outcome)
}

func (o operation) String() string {
	return fmt.Sprintf("%.3fs to %.3fs, client %d: %s", o.sent.Seconds(), o.answered.Seconds(), o.client, o.brief())
}

// A version is an object at one time. The zero value is no object.
type version struct {
	value    string
	revision int64
}

// A snapshot is the answer to a list.
type snapshot struct {
	objects  map[string]version
	revision int64
}

// A watchRun is a list, and the events since. It lasts over broken connections, until the server says that the
// watcher must list again.
type watchRun struct {
	watcher int
	from    snapshot
	events  []event
	last    bool // it was still going at the end, so it must have seen everything
}

type event struct {
	change, key string // change is ADDED, MODIFIED or DELETED
	version
}

func (e event) String() string {
	return fmt.Sprintf("%s %s = %s at revision %d", e.change, e.key, e.value, e.revision)
}

// A term is an acknowledged claim to the Lease. Its number is the Lease's count of transitions.
type term struct {
	number int
	holder string
}

// A strike is a fault that the cluster carried out.
type strike struct {
	step    Step
	at      time.Duration
	silence time.Duration // the longest time without an acknowledged write, from then until writes were back
}

// A hash sums up one member's copy of the data, from the last compaction to a revision.
type hash struct {
	member              string
	compacted, revision int64
	sum                 uint32
	err                 error
}

// workload is how the scaled Deployment ended.
type workload struct {
	scalings, owned               int
	wanted, reported, pods, ready int
	strays                        []string // the Pods that are not ready, and the dependents that are left
	observed                      bool     // the controller has seen the last change
	err                           error
}

func (w workload) converged() bool {
	return w.err == nil && w.observed && w.reported == w.wanted && w.pods == w.wanted && w.ready == w.wanted && len(w.strays) == 0
}

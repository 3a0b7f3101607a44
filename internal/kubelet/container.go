package kubelet

import (
	"fmt"
	"time"
)

// A stage is where a container is in its life. The package's diagram shows how they follow each other.
type stage int

const (
	queued     stage = iota // behind the init containers
	creating                // its image is being pulled
	unready                 // running, but not fit for traffic
	ready                   // running
	backingOff              // exited, and will be started again
	exited                  // for good
)

type role int

const (
	application role = iota
	initialiser      // runs to its end before the next container starts
	sidecar          // an init container that goes on running
)

const (
	// The first restart is immediate, and each later one waits twice as long, as in Kubernetes but ten times faster.
	firstBackOff = time.Second
	maxBackOff   = 30 * time.Second
	// A container that has run this long is forgiven its earlier crashes.
	stableAfter = time.Minute

	// A process that dies of a signal exits with 128 plus the signal's number.
	exitKilled     = 137
	exitTerminated = 143
	// exitUnknown is what a runtime reports for a container that it lost in a reboot.
	exitUnknown = 255

	maxLogLines = 1000
)

type container struct {
	name, image string
	role        role
	script      script

	stage    stage
	since    time.Time
	restarts int32
	backOff  time.Duration // the wait before the next restart

	// last is the latest run, whether or not it has ended.
	last, previous *run
}

// A run is a container's life from one start to one exit.
type run struct {
	started, finished time.Time
	exitCode          int32

	log     []line
	dropped int // lines gone from the front of log
}

type line struct {
	at   time.Time
	text string
}

func (r *run) print(at time.Time, format string, args ...any) {
	if len(r.log) == maxLogLines {
		r.log, r.dropped = r.log[1:], r.dropped+1
	}
	r.log = append(r.log, line{at, fmt.Sprintf(format, args...)})
}

func (c *container) running() bool { return c.stage == unready || c.stage == ready }

func (c *container) succeeded() bool {
	return c.stage == exited && c.last != nil && c.last.exitCode == 0
}

func (c *container) enter(next stage, at time.Time) { c.stage, c.since = next, at }

func (c *container) start(at time.Time) {
	if c.last != nil {
		c.restarts++
	}
	c.previous, c.last = c.last, &run{started: at}
	c.last.print(at, "started %s (simulated: nothing is executed)", c.image)
	c.enter(unready, at)
}

func (c *container) exit(at time.Time, code int32, restart bool) {
	c.last.finished, c.last.exitCode = at, code
	c.last.print(at, "exited with code %d", code)
	if at.Sub(c.last.started) >= stableAfter {
		c.backOff = 0
	}
	c.enter(exited, at)
	if restart {
		c.enter(backingOff, at)
	}
}

func (c *container) retry(at time.Time) {
	c.backOff = min(max(2*c.backOff, firstBackOff), maxBackOff)
	c.enter(creating, at)
}

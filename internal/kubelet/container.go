package kubelet

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// A stage is where a container is in its life. The package's diagram shows how they follow each other.
type stage int

const (
	queued     stage = iota // behind the volumes, or the init containers
	creating                // its image is being pulled, or something is wrong with its configuration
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
	ephemeral        // added to a running Pod by kubectl debug; it runs once, and the Pod's state ignores it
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
	// exitStartError is what a runtime reports for a command that it could not start.
	exitStartError = 128
	// exitUnknown is what it reports for a container that it lost in a reboot.
	exitUnknown = 255

	oomKilled = "OOMKilled"
)

type container struct {
	name      string
	role      role
	spec      *corev1.Container           // as last heard
	resources corev1.ResourceRequirements // that it has been given, which lag behind the spec during a resize
	podLimits corev1.ResourceList
	script    script

	stage    stage
	since    time.Time
	restarts int32
	backOff  time.Duration // the wait before the next restart
	wasUp    bool          // in some run

	// obstacle is why it cannot be created, if it cannot. It is out of date unless checked is true.
	obstacle *corev1.ContainerStateWaiting
	checked  bool

	// last is the latest run, whether or not it has ended.
	last, previous *run
}

// A run is a container's life from one start to one exit. Either a process decides what happens, or the script.
type run struct {
	image             string
	started, finished time.Time
	exitCode          int32
	reason, message   string // for the exit, where the code does not tell all
	log               *log

	process *process // nil if the run is scripted
	// up is true once the postStart hook and the startup probe are through, and fit while the readiness probe passes.
	up, fit bool
	// killAt is the end of its grace period, or zero if it has not been asked to stop.
	killAt    time.Time
	restartIt bool // whatever its exit code

	// The rest is let go of when the run ends, and its ctx with it.
	ctx      context.Context
	cancel   context.CancelFunc
	inputs   *podconfig.Inputs // as they were at the start
	services []*corev1.Service
	sockets  *network.Sockets
	box      *userland.Container // its files and processes; a scripted run has none until somebody asks
	etc      *vfs.Volume         // the files that the kubelet mounts into it
	meter    meter
}

// narrate adds a line to the log of a scripted run, which has no program to write one.
func (r *run) narrate(at time.Time, format string, args ...any) {
	if r.process == nil {
		r.log.write(at, false, []byte(terminal.Line(fmt.Sprintf(format, args...))+"\n"))
	}
}

// limit is the container's own, or else the Pod's. It is zero if there is neither.
func (c *container) limit(name corev1.ResourceName) *resource.Quantity {
	if own := c.resources.Limits[name]; !own.IsZero() {
		return &own
	}
	return new(c.podLimits[name])
}

func (c *container) running() bool { return c.stage == unready || c.stage == ready }

func (c *container) succeeded() bool {
	return c.stage == exited && c.last != nil && c.last.exitCode == 0
}

// makesWay reports whether the containers after this one may start.
func (c *container) makesWay() bool {
	return c.role == application || c.role == ephemeral || c.role == sidecar && c.wasUp || c.succeeded()
}

func (c *container) enter(next stage, at time.Time) { c.stage, c.since, c.checked = next, at, false }

// begin opens a new run.
func (c *container) begin(at time.Time) *run {
	if c.last != nil {
		c.restarts++
	}
	c.previous, c.last = c.last, &run{image: c.spec.Image, started: at, log: &log{maxLines: maxScriptedLines}}
	c.enter(unready, at)
	return c.last
}

// comeUp notes that the run is through its start.
func (c *container) comeUp(fit bool) { c.wasUp, c.last.up, c.last.fit = true, true, fit }

// startDelay is how long the container is being created.
func (c *container) startDelay() time.Duration {
	if c.last != nil && c.spec.StdinOnce {
		// kubectl run --rm deletes the Pod when its shell exits. A new shell would sit out the whole grace period.
		return max(c.script.startDelay, firstBackOff)
	}
	return c.script.startDelay
}

// finish closes the run.
func (c *container) finish(at time.Time, code int32, restart bool) {
	c.last.finished, c.last.exitCode = at, code
	c.last.log.close()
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

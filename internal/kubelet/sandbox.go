package kubelet

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// A sandbox is what really exists of a Pod on a machine. Its methods need Fleet.mu, and never wait.
type sandbox struct {
	fleet      *Fleet
	machine    *machine
	pod        *corev1.Pod  // as last heard from the API
	containers []*container // the init containers, the ordinary ones, and then the ephemeral ones

	address  netip.Addr
	host     *network.Host       // the machine's own, for a Pod on the host's network
	requests corev1.ResourceList // what it takes up of the machine
	volumes  map[string]*volume
	tokens   tokens
	mounted  bool
	pause    *userland.Container // holds the processes together, if the containers share them

	pendingResize *corev1.PodCondition
	resizeWarning string // the reason that was last given for it

	started time.Time
	clock   time.Time // how far it has been played
	// signalled is when it was told to stop, or zero.
	signalled time.Time
	overdue   bool // it was stopped for outliving activeDeadlineSeconds
	released  bool // it has stopped, and given back its address and volumes

	stopTimer func() bool // nil unless a move is to come
	events    []event
}

// newSandbox prepares for a Pod. If the Pod's status shows containers that ran, the machine has been rebooted since.
func (f *Fleet) newSandbox(pod *corev1.Pod, m *machine) *sandbox {
	now := f.clock.Now()
	s := &sandbox{fleet: f, machine: m, volumes: map[string]*volume{}, started: now, clock: now}
	if pod.Status.StartTime != nil {
		s.started = pod.Status.StartTime.Time
	}
	s.read(pod)
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses, pod.Status.EphemeralContainerStatuses) {
		if c := s.container(status.Name); c != nil {
			s.recall(c, status)
		}
	}
	for _, c := range s.containers {
		switch {
		case podstate.Finished(pod):
			c.enter(exited, now)
		case c.stage == backingOff, c.role == initialiser && c.succeeded() && f.config.Realistic:
			// The volumes have to be set up anew, and init containers that filled them have to run again.
			c.enter(queued, now)
		}
	}
	return s
}

// recall rebuilds a container's past from the last report of it.
func (s *sandbox) recall(c *container, status corev1.ContainerStatus) {
	ended := status.State.Terminated
	if status.State.Waiting != nil {
		ended = status.LastTerminationState.Terminated
	}
	if running := status.State.Running; running != nil {
		ended = &corev1.ContainerStateTerminated{StartedAt: running.StartedAt, FinishedAt: stamp(s.clock), ExitCode: exitUnknown, Reason: "Unknown"}
	}
	if ended != nil {
		r := c.begin(ended.StartedAt.Time)
		r.narrate(s.clock, "(the log was lost when %s stopped)", s.machine.name)
		r.reason, r.message = ended.Reason, ended.Message
		c.finish(ended.FinishedAt.Time, ended.ExitCode, s.restarts(c, ended.ExitCode))
	}
	c.restarts = status.RestartCount
}

// read takes in a version of the Pod, without acting on it. Containers are only ever added to a Pod, at the end.
func (s *sandbox) read(pod *corev1.Pod) {
	s.pod = pod
	for i, spec := range podconfig.Containers(pod) {
		if i == len(s.containers) {
			s.containers = append(s.containers, &container{name: spec.Name, role: roleOf(pod, i), resources: spec.Resources})
		}
		c := s.containers[i]
		c.podLimits = ptr.Deref(pod.Spec.Resources, corev1.ResourceRequirements{}).Limits
		c.spec, c.script, c.checked = spec, scriptFor(pod, spec, c.role, s.fleet.rules), false
		if r := c.last; r != nil && r.inputs != nil && onlyStatusDiffers(r.inputs.Pod, pod) {
			r.inputs.Pod = pod // So that the older copy can go.
		}
	}
}

func onlyStatusDiffers(a, b *corev1.Pod) bool {
	return a.Generation == b.Generation && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations)
}

func roleOf(pod *corev1.Pod, i int) role {
	switch inits := pod.Spec.InitContainers; {
	case i >= len(inits)+len(pod.Spec.Containers):
		return ephemeral
	case i >= len(inits):
		return application
	case podstate.IsSidecar(inits[i]):
		return sidecar
	}
	return initialiser
}

// obey acts on the latest version of the Pod, and of what it refers to. The sandbox must have been played up to the present.
func (s *sandbox) obey(pod *corev1.Pod) {
	s.read(pod)
	if !podstate.Active(pod) {
		s.signal(s.clock)
	}
	if s.host != nil && !pod.Spec.HostNetwork {
		s.host.UpdatePod(pod)
	}
	if !s.signalled.IsZero() {
		return
	}
	s.setUpVolumes()
	s.resize()
	for _, c := range s.containers {
		if c.running() && c.last.image != c.spec.Image {
			s.restart(c, "definition changed")
		}
	}
}

// advance plays the sandbox up to the present, and sets a timer for its next move, which it returns the wait for.
// Thanks to that timer it lives on while every pod worker is stuck on an API server that does not answer.
func (s *sandbox) advance() time.Duration {
	if s.stopTimer != nil {
		s.stopTimer()
		s.stopTimer = nil
	}
	wait := s.play(s.fleet.clock.Now())
	if wait != forever {
		s.stopTimer = s.fleet.clock.AfterFunc(wait, func() { s.react(func() {}) })
	}
	return wait
}

// react is how a timer, a process or a probe changes the sandbox. Unlike the other methods, it takes Fleet.mu.
func (s *sandbox) react(change func()) {
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	if key := loop.KeyOf(s.pod); s.fleet.sandboxes[key] == s {
		s.play(s.fleet.clock.Now())
		change()
		s.advance()
		s.fleet.wake(key)
	}
}

// reactIn is react for a change that means nothing once a run has ended.
func (s *sandbox) reactIn(r *run, change func()) {
	s.react(func() {
		if r.finished.IsZero() {
			change()
		}
	})
}

// wakeNeighbours has the pod workers look again at the machine's Pods that wait for something.
func (s *sandbox) wakeNeighbours(waits func(*sandbox) bool) {
	for key, other := range s.machine.sandboxes {
		if waits(other) {
			s.fleet.wake(key)
		}
	}
}

// skipsChecks reports whether the Pod is let off what a kubelet would refuse.
func (s *sandbox) skipsChecks() bool {
	return slices.ContainsFunc(s.containers, func(c *container) bool { return c.script.skipChecks })
}

func (s *sandbox) container(name string) *container {
	for _, c := range s.containers {
		if c.name == name {
			return c
		}
	}
	return nil
}

// main returns the container that answers requests, and that commands mean unless they name another.
func (s *sandbox) main() *container {
	if c := s.container(s.pod.Annotations["kubectl.kubernetes.io/default-container"]); c != nil {
		return c
	}
	return s.containers[len(s.pod.Spec.InitContainers)]
}

// choose returns the named container, or the main one if there is no name.
func (s *sandbox) choose(name string) (*container, error) {
	if name == "" {
		return s.main(), nil
	}
	if c := s.container(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("container %s is not valid for pod %s", name, s.pod.Name)
}

package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/nodes"
)

// Machines returns the actual state of every machine. It does not ask the API.
func (f *Fleet) Machines() []nodes.Machine {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.clock.Now()
	machines := make([]nodes.Machine, len(f.machines))
	for i, m := range f.machines {
		pods := []nodes.Pod{}
		for _, s := range m.sandboxes {
			if s.play(now); !s.stopped() {
				pods = append(pods, s.summary())
			}
		}
		slices.SortFunc(pods, func(a, b nodes.Pod) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
		machines[i] = nodes.Machine{Name: m.name, On: m.on, Pods: pods}
	}
	return machines
}

func (s *sandbox) summary() nodes.Pod {
	pod := nodes.Pod{
		Namespace: s.pod.Namespace, Name: s.pod.Name, IP: s.address.String(), Image: s.main().spec.Image,
		Status: "Running", Ready: true,
	}
	for _, c := range slices.Backward(s.containers) {
		if c.role == ephemeral {
			continue
		}
		pod.Restarts += int(c.restarts)
		pod.Ready = pod.Ready && (c.stage == ready || c.role == initialiser)
		if !c.running() && c.stage != exited {
			pod.Status = s.whyWaiting(c).Reason
		}
	}
	if !s.signalled.IsZero() {
		pod.Status = "Terminating"
	}
	return pod
}

// Stop cuts a machine's power. Its containers die, and it tells nobody.
func (f *Fleet) Stop(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	m, err := f.flip(name, false)
	if err != nil {
		return err
	}
	for key := range m.sandboxes {
		f.discard(key)
	}
	return nil
}

// Start boots a stopped machine. It takes on again the Pods that are still bound to it.
func (f *Fleet) Start(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	m, err := f.flip(name, true)
	if err != nil {
		return err
	}
	m.registered = false
	f.heartbeat.Wake(context.Background(), loop.Key{Name: name})
	for _, pod := range f.podsOn(name) {
		f.wake(loop.KeyOf(pod))
	}
	return nil
}

func (f *Fleet) flip(name string, on bool) (*machine, error) {
	m := f.byName[name]
	switch {
	case len(f.machines) == 0:
		return nil, fmt.Errorf("there is no node %q: this cluster has no simulated nodes", name)
	case m == nil:
		return nil, fmt.Errorf("there is no node %q: the simulated nodes are node-1 to node-%d", name, len(f.machines))
	case m.on && on:
		return nil, fmt.Errorf("%s is already running", name)
	case !m.on && !on:
		return nil, fmt.Errorf("%s is already stopped", name)
	}
	m.on = on
	m.host.SetPower(on)
	return m, nil
}

// Crash kills a container, the Pod's main one if none is named. The Pod's restart policy says what follows.
func (f *Fleet) Crash(namespace, pod, container string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := loop.Key{Namespace: namespace, Name: pod}
	s := f.sandboxes[key]
	if s == nil {
		return errNoSuchPod(namespace, pod)
	}
	s.play(f.clock.Now())
	c, err := s.choose(container)
	if err != nil {
		return err
	}
	if !c.running() {
		return fmt.Errorf("the container %s of %s is not running", c.name, key)
	}
	s.exit(c, s.clock, exitKilled)
	s.advance()
	f.wake(key)
	return nil
}

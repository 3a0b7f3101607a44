package scheduler

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// The controller's own queue is first come, first served, but room must go to the Pod of highest priority. So
// whichever worker comes first decides all the Pods that are active, in order, and each Pod's own worker then
// writes what was decided.

// A queue holds the Pods that have no node. Whoever makes a Pod active also wakes its key.
type queue struct {
	active    sets.Set[loop.Key]
	decisions map[loop.Key]decision // not yet taken by a worker
	lines
	nominees map[loop.Key]*podInfo
}

func newQueue() queue {
	return queue{sets.New[loop.Key](), map[loop.Key]decision{}, newLines(), map[loop.Key]*podInfo{}}
}

func (q *queue) activate(keys ...loop.Key) []loop.Key {
	for _, key := range keys {
		q.leave(key)
	}
	q.active.Insert(keys...)
	return keys
}

func (q *queue) drop(key loop.Key) {
	q.active.Delete(q.activate(key)...)
	delete(q.decisions, key)
	delete(q.nominees, key)
}

// takeDecision returns what to write about a Pod, if anything.
func (s *scheduler) takeDecision(ctx context.Context, key loop.Key) (decision, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, decided := s.decisions[key]; !decided {
		s.activate(key)
	}
	s.decideActive(ctx)
	d, ok := s.decisions[key]
	if delete(s.decisions, key); ok && d.why == "" {
		d.writing = true
	}
	return d, ok
}

// written ends a worker's hold on a Pod.
func (s *scheduler) written(p *podInfo, bound bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.writing, p.bound = false, bound
}

func (s *scheduler) decideActive(ctx context.Context) {
	pods := s.popActive()
	for due := range s.due {
		pods = append(pods, s.popFirst(due)...)
	}
	if s.due = sets.New[*line](); len(pods) == 0 {
		return
	}
	// A nomination holds room only against Pods that are no more important.
	highest := slices.MinFunc(pods, nextFirst).priority
	for key, nominee := range s.nominees {
		if nominee.priority < highest {
			s.Wake(ctx, s.activate(key)...)
		}
	}
	pods = slices.SortedFunc(slices.Values(append(pods, s.popActive()...)), nextFirst)
	for len(pods) > 0 {
		p, came := pods[0], pods[0].line
		pods, p.line = pods[1:], nil
		s.record(ctx, s.decide(p))
		if came == nil {
			continue
		}
		s.Wake(ctx, loop.KeyOf(p.pod))
		if p.line != nil && p.line.id == came.id {
			continue // It was told the same, and so would the rest be.
		}
		for _, next := range s.popFirst(came) {
			at, _ := slices.BinarySearchFunc(pods, next, nextFirst)
			pods = slices.Insert(pods, at, next)
		}
	}
}

// record keeps a decision for the Pod's worker, and has the Pod wait if it cannot be bound yet.
func (s *scheduler) record(ctx context.Context, d decision) {
	key := loop.KeyOf(d.pod)
	s.decisions[key] = d
	if d.held != nil && d.held != d.on {
		s.Wake(ctx, s.retryAll()...)
	}
	if d.why != "" || len(d.bindings) > 0 {
		s.join(d)
	}
	if d.nominated != "" {
		s.nominees[key] = d.podInfo
	}
}

// popActive returns the active Pods that can be decided now.
func (s *scheduler) popActive() (pods []*podInfo) {
	for key := range s.active {
		if p := s.reconsider(key); p != nil {
			pods = append(pods, p)
		}
	}
	s.active = sets.New[loop.Key]()
	return pods
}

// popFirst returns the first Pod of a line that can be decided now, if there is one.
func (s *scheduler) popFirst(from *line) []*podInfo {
	for key, ok := from.first(); ok; key, ok = from.first() {
		s.leave(key)
		if p := s.reconsider(key); p != nil {
			p.line = from
			return []*podInfo{p}
		}
	}
	return nil
}

// reconsider takes back any room that a Pod held. It returns nil if the Pod is not to be decided.
func (s *scheduler) reconsider(key loop.Key) *podInfo {
	pod, ok := s.pods.Get(key)
	if !ok || !ours(pod) {
		s.drop(key)
		return nil
	}
	earlier := s.placed[pod.UID]
	if earlier != nil && (earlier.bound || earlier.writing) {
		return nil
	}
	p := s.newPodInfo(pod)
	if p.nominated = pod.Status.NominatedNodeName; earlier != nil {
		p.held, p.nominated, p.victims = earlier.on, earlier.on.name, earlier.victims
		s.remove(earlier)
	}
	delete(s.nominees, key)
	return p
}

// nextFirst puts a Pod that has made room for itself before its equals.
func nextFirst(a, b *podInfo) int {
	return cmp.Or(
		cmp.Compare(b.priority, a.priority),
		cmp.Compare(b.nominated, a.nominated),
		objects.OldestFirst(a.pod, b.pod),
	)
}

// ours reports whether the Pod is waiting for this scheduler.
func ours(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && pod.Spec.SchedulerName == corev1.DefaultSchedulerName &&
		len(pod.Spec.SchedulingGates) == 0 && podstate.Active(pod)
}

// locked makes a rule that runs under the scheduler's lock, as all of those below do.
func locked[T loop.Object](s *scheduler, rule func(old, now T) []loop.Key) func(old, now T) []loop.Key {
	return func(old, now T) []loop.Key {
		s.mu.Lock()
		defer s.mu.Unlock()
		return rule(old, now)
	}
}

// podChanged keeps the cache true to the API, whoever it was that bound the Pod.
func (s *scheduler) podChanged(old, now *corev1.Pod) []loop.Key {
	pod := cmp.Or(now, old)
	key, earlier := loop.KeyOf(pod), s.placed[pod.UID]
	switch {
	case now != nil && ours(now):
		return s.activate(key)
	case now == nil || podstate.Finished(now) || now.Spec.NodeName == "":
		if s.drop(key); earlier == nil {
			return nil
		}
		s.remove(earlier)
		return s.retryAll()
	case old != nil && old.Spec.NodeName != "" && old.Generation == now.Generation &&
		maps.Equal(old.Labels, now.Labels) && old.DeletionTimestamp.Equal(now.DeletionTimestamp):
		// Nothing that placement goes by has changed, though preemption goes by when it started.
		if earlier != nil {
			earlier.pod = now
		}
		return nil
	}
	if s.drop(key); earlier != nil {
		s.remove(earlier)
	}
	p := s.newPodInfo(now)
	p.bound = true
	s.add(p, now.Spec.NodeName)
	if earlier != nil && (old != nil && old.Spec.NodeName != "" || earlier.on.name != now.Spec.NodeName) {
		return s.retryAll()
	}
	return s.retrySociable()
}

func (s *scheduler) nodeChanged(old, now *corev1.Node) []loop.Key {
	s.setNode(cmp.Or(now, old).Name, now)
	if old != nil && now != nil && maps.Equal(old.Labels, now.Labels) &&
		equality.Semantic.DeepEqual(old.Spec, now.Spec) && equality.Semantic.DeepEqual(old.Status.Allocatable, now.Status.Allocatable) {
		return nil
	}
	return s.retryAll()
}

// namespaceChanged matters to the terms that select namespaces by their labels.
func (s *scheduler) namespaceChanged(_, _ *corev1.Namespace) []loop.Key {
	s.forgetCounts()
	return s.retryAll()
}

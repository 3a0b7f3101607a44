package node

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// defaultTolerationSeconds is how long a Pod puts up with a node that is down, unless its author says otherwise.
const defaultTolerationSeconds = 300

type taintEviction struct {
	*loop.Controller
	delay  time.Duration
	pods   loop.Informer[*corev1.Pod]
	podsOn func(node string) []*corev1.Pod

	mu sync.Mutex
	// seen holds each node's NoExecute taints, with when this leader first saw them.
	seen map[string]map[corev1.Taint]time.Time
}

// TaintEviction deletes a Pod when it no longer tolerates a NoExecute taint on its node. The delay stands in for
// the five minutes that Pods give a node by default, which nobody would sit through.
func TaintEviction(delay time.Duration) func(*loop.Controller) loop.Reconciler {
	return func(c *loop.Controller) loop.Reconciler {
		t := &taintEviction{Controller: c, delay: delay, seen: map[string]map[corev1.Taint]time.Time{}}
		t.pods = loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
			if len(t.taintsOn(pod.Spec.NodeName)) == 0 {
				return nil
			}
			return loop.Self(pod)
		})
		t.podsOn = t.pods.SharedIndex("node", nodeOfPod)
		loop.WatchChanges(c, t.nodeChanged)
		return t.reconcile
	}
}

func (t *taintEviction) taintsOn(node string) map[corev1.Taint]time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen[node]
}

func (t *taintEviction) nodeChanged(old, now *corev1.Node) (keys []loop.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now == nil {
		delete(t.seen, old.Name)
		return nil
	}
	taints := map[corev1.Taint]time.Time{}
	for _, taint := range now.Spec.Taints {
		if taint.TimeAdded = nil; taint.Effect == corev1.TaintEffectNoExecute {
			if taints[taint] = t.seen[now.Name][taint]; taints[taint].IsZero() {
				taints[taint] = t.Clock().Now()
			}
		}
	}
	if t.seen[now.Name] = taints; len(taints) > 0 {
		keys = objects.Keys(t.podsOn(now.Name))
	}
	return keys
}

func (t *taintEviction) reconcile(ctx context.Context, key loop.Key) error {
	pod, ok := t.pods.Get(key)
	told := func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	}
	if !ok || objects.Deleting(pod) && slices.ContainsFunc(pod.Status.Conditions, told) {
		return nil
	}
	for taint, since := range t.taintsOn(pod.Spec.NodeName) {
		patience, limited := t.patience(pod, taint)
		if !limited {
			continue
		}
		if left := patience - min(t.Clock().Since(since), t.Clock().Since(pod.CreationTimestamp.Time)); left > 0 {
			t.WakeAfter(key, left)
			continue
		}
		// This only marks the Pod. If its node is down, nobody confirms that it has stopped, and it stays Terminating.
		t.Event(ctx, pod, "TaintManagerEviction", "Marking for deletion Pod %s", key)
		return objects.Disrupt(ctx, t.Controller, t.pods, pod, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")
	}
	return nil
}

// patience returns how long the Pod tolerates the taint, unless it does for ever.
func (t *taintEviction) patience(pod *corev1.Pod, taint corev1.Taint) (_ time.Duration, limited bool) {
	i := slices.IndexFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool {
		return toleration.ToleratesTaint(klog.Logger{}, &taint, false)
	})
	if i < 0 {
		return 0, true
	}
	switch limit := pod.Spec.Tolerations[i].TolerationSeconds; {
	case limit == nil:
		return 0, false
	case *limit == defaultTolerationSeconds && (taint.Key == corev1.TaintNodeNotReady || taint.Key == corev1.TaintNodeUnreachable):
		return t.delay, true
	default:
		return objects.Seconds(max(*limit, 0)), true
	}
}

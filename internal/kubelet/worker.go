package kubelet

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
)

func (f *Fleet) setUpKubelet(c *loop.Controller) loop.Reconciler {
	f.kubelet, c.Component, c.Workers = c, "kubelet", 16
	f.pods = loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
		if f.byName[pod.Spec.NodeName] == nil || isMirror(pod) {
			return nil
		}
		return loop.Self(pod)
	})
	f.podsOn = f.pods.Index(func(pod *corev1.Pod) []string { return []string{pod.Spec.NodeName} })
	loop.Watch[*corev1.Node](c, nil)
	f.watchSources(c)
	f.network = network.New(c)
	for _, m := range f.machines {
		m.host = f.network.AddNode(m.name, m.address, m.podCIDR)
	}
	return f.syncPod
}

// A report is what a machine has to tell the API of a Pod.
type report struct {
	status   *corev1.PodStatus
	events   []event
	rejected bool
}

// syncPod is the pod worker. It makes a machine run what the Pod asks for, and then makes the Pod's status say
// what the machine runs.
func (f *Fleet) syncPod(ctx context.Context, key loop.Key) error {
	pod, _ := f.pods.Get(key)
	var tokens tokens
	if pod != nil && podstate.Active(pod) {
		if err := f.syncSources(ctx, pod); err != nil {
			return err
		}
		tokens = f.fetchTokens(ctx, pod)
	}
	r := f.runPod(ctx, key, pod, tokens)
	if r.rejected {
		// A rejection is final, so it must not rest on a Node that is older than the one that the scheduler saw.
		if err := f.nodes.CatchUp(ctx); err != nil {
			return err
		}
		if r = f.runPod(ctx, key, pod, tokens); r.rejected && !f.byName[pod.Spec.NodeName].rejections.AllowN(f.clock.Now(), 1) {
			f.kubelet.Poll(key, time.Second)
			return nil
		}
	}
	if r.status == nil {
		return nil
	}
	err := f.writeStatus(ctx, pod, r.status)
	f.record(ctx, pod, r.events)
	f.network.Prepare()
	return cmp.Or(err, tokens.failure())
}

// runPod brings the sandbox in line with the Pod, which is nil if it is gone. There is no status to report
// unless a machine that is on has the Pod.
func (f *Fleet) runPod(ctx context.Context, key loop.Key, pod *corev1.Pod, tokens tokens) report {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.sandboxes[key]; s != nil && (pod == nil || pod.UID != s.pod.UID || pod.Spec.NodeName != s.machine.name) {
		f.discard(key)
	}
	if pod == nil {
		return report{}
	}
	m := f.byName[pod.Spec.NodeName]
	if m == nil || !m.on || isMirror(pod) {
		return report{}
	}

	s := f.sandboxes[key]
	if s == nil {
		s = f.newSandbox(pod, m)
		if refusal := s.admit(); refusal != nil {
			return refusal.report(pod)
		}
		f.sandboxes[key], m.sandboxes[key] = s, s
	} else {
		s.play(f.clock.Now())
	}
	if tokens != nil {
		s.tokens = tokens
	}
	s.obey(pod)
	if wait := s.advance(); !s.signalled.IsZero() && wait <= defaultStopDelay {
		f.kubelet.Continue(ctx, key, wait) // A cluster has not settled while an ordinary deletion is under way.
	}
	r := report{status: new(s.status()), events: s.events}
	s.events = nil
	return r
}

// writeStatus reports a Pod's status if that is news, and otherwise finishes a deletion that is due.
func (f *Fleet) writeStatus(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus) (err error) {
	client := f.kubelet.Client().CoreV1().Pods(pod.Namespace)
	switch {
	case !equality.Semantic.DeepEqual(status, &pod.Status):
		reported := *pod
		reported.Status = *status
		_, err = client.UpdateStatus(ctx, &reported, metav1.UpdateOptions{})
	case podstate.Finished(pod) && pod.DeletionTimestamp != nil && (ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 || len(pod.Finalizers) == 0):
		// A delete only marks a Pod that is on a node. The node removes it, once its containers have stopped.
		// That takes the server two writes, so it is asked again if an outage came between them.
		err = client.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
		})
		if err == nil {
			err = f.pods.AwaitRemoval(ctx, pod)
		}
	}
	return ignoreStale(err)
}

func (f *Fleet) discard(key loop.Key) {
	s := f.sandboxes[key]
	delete(f.sandboxes, key)
	delete(s.machine.sandboxes, key)
	s.destroy()
}

// isMirror reports whether a Pod only shows something that runs by other means.
func isMirror(pod *corev1.Pod) bool {
	return metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey)
}

// wake has the pod worker look at a Pod, because something has happened on its machine.
func (f *Fleet) wake(key loop.Key) { f.kubelet.Wake(context.Background(), key) }

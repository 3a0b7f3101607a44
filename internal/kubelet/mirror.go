package kubelet

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// mirrorPeriod is how often the components are looked at. Nothing tells of a change in them.
const mirrorPeriod = time.Second

// A Component is a program of the control plane. kubeadm has a kubelet run each from a file, and the kubelet shows
// it to the API as a mirror Pod. That is only a picture: to change or delete it does nothing to the program.
type Component struct {
	Name, Program, Image string
	Running, Ready       bool
	// CPU is all that it has used beyond idling, and Memory is in bytes.
	CPU    time.Duration
	Memory int64
}

// mirrors keeps the mirror Pods, all under one key.
type mirrors struct {
	*loop.Controller
	source atomic.Pointer[func(context.Context) []Component]
	shown  chan struct{} // closed after the first attempt to show the source
	once   sync.Once

	mu   sync.Mutex
	seen map[string]*sighting
}

// A sighting is what was last seen of a component.
type sighting struct {
	Component
	*meter
	first, started, ended time.Time
	restarts              int32
}

var mirrorKey = loop.Key{Namespace: metav1.NamespaceSystem}

func (f *Fleet) setUpMirrors(c *loop.Controller) loop.Reconciler {
	f.mirrors.Controller, f.mirrors.shown, c.Workers = c, make(chan struct{}), 1
	loop.Watch[*corev1.Node](c, nil)
	loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
		if isMirror(pod) && f.byName[pod.Spec.NodeName] != nil {
			return []loop.Key{mirrorKey}
		}
		return nil
	})
	return f.syncMirrors
}

// Mirror shows the components as Pods in kube-system from now on, spread over the machines. It waits for the first
// attempt to do so.
func (f *Fleet) Mirror(ctx context.Context, components func(context.Context) []Component) {
	if len(f.machines) == 0 {
		return
	}
	f.mirrors.source.Store(&components)
	f.mirrors.Wake(ctx, mirrorKey)
	select {
	case <-f.mirrors.shown:
	case <-ctx.Done():
	}
}

func (f *Fleet) syncMirrors(ctx context.Context, _ loop.Key) (err error) {
	var components []Component
	if source := f.mirrors.source.Load(); source != nil {
		defer f.mirrors.once.Do(func() { close(f.mirrors.shown) })
		f.mirrors.Poll(mirrorKey, mirrorPeriod)
		components = (*source)(ctx)
	}
	seen := f.mirrors.observe(components, f.clock.Now())
	for _, pod := range f.pods.All() {
		_, wanted := seen[pod.Name]
		if isMirror(pod) && f.byName[pod.Spec.NodeName] != nil && (!wanted || pod.DeletionTimestamp != nil || pod.Namespace != metav1.NamespaceSystem) {
			err = errors.Join(err, f.removeMirror(ctx, pod))
		}
	}
	for i, component := range components {
		err = errors.Join(err, f.showMirror(ctx, seen[component.Name], f.machines[i%len(f.machines)]))
	}
	return err
}

// observe notes what has become of each component, and returns copies of the notes.
func (m *mirrors) observe(components []Component, now time.Time) map[string]sighting {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, copies := m.seen, map[string]sighting{}
	m.seen = map[string]*sighting{}
	for _, c := range components {
		s := before[c.Name]
		switch {
		case s == nil:
			s = &sighting{meter: &meter{}, first: now, started: now, ended: now}
		case c.Running && !s.Running:
			s.started, s.restarts = now, s.restarts+1
		case !c.Running && s.Running:
			s.ended = now
		}
		s.Component = c
		m.seen[c.Name], copies[c.Name] = s, *s
	}
	return copies
}

func (f *Fleet) removeMirror(ctx context.Context, pod *corev1.Pod) error {
	err := f.mirrors.Client().CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
	})
	if err == nil {
		return f.pods.AwaitRemoval(ctx, pod)
	}
	return ignoreStale(err)
}

func (f *Fleet) showMirror(ctx context.Context, s sighting, m *machine) (err error) {
	client := f.mirrors.Client().CoreV1().Pods(metav1.NamespaceSystem)
	pod, exists := f.pods.Get(loop.Key{Namespace: metav1.NamespaceSystem, Name: s.Name})
	if !exists {
		if _, registered := f.nodes.Get(loop.Key{Name: m.name}); !registered {
			return nil
		}
		if pod, err = client.Create(ctx, s.pod(m.name), metav1.CreateOptions{}); err != nil {
			return ignoreStale(err)
		}
	}
	// A machine that is down reports nothing, and the node controller has the last word on its Pods.
	node, registered := f.nodes.Get(loop.Key{Name: pod.Spec.NodeName})
	if m = f.byName[pod.Spec.NodeName]; !isMirror(pod) || m == nil || !registered || !isReady(node) {
		return nil
	}
	if status := s.status(pod, m, f.clock.Now()); !equality.Semantic.DeepEqual(status, pod.Status) {
		reported := *pod
		reported.Status = status
		if pod, err = client.UpdateStatus(ctx, &reported, metav1.UpdateOptions{}); err != nil {
			return ignoreStale(err)
		}
	}
	return f.pods.Await(ctx, pod)
}

// ignoreStale drops an error that comes of a change which the cache is about to hear of.
func ignoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (s sighting) pod(node string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: s.Name, Labels: map[string]string{"component": s.Program, "tier": "control-plane"},
			Annotations: map[string]string{corev1.MirrorPodAnnotationKey: s.Name, "kubernetes.io/config.source": "file"},
		},
		Spec: corev1.PodSpec{
			NodeName: node, HostNetwork: true, PriorityClassName: "system-node-critical",
			Containers:  []corev1.Container{{Name: s.Program, Image: s.Image}},
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute}},
		},
	}
}

func (s sighting) status(pod *corev1.Pod, m *machine, now time.Time) corev1.PodStatus {
	container := corev1.ContainerStatus{Name: s.Program, Image: s.Image, Ready: s.Ready, Started: &s.Running, RestartCount: s.restarts}
	if s.Running {
		container.State.Running = &corev1.ContainerStateRunning{StartedAt: stamp(s.started)}
	} else {
		container.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "Error", StartedAt: stamp(s.started), FinishedAt: stamp(s.ended)}
	}
	status, address := *pod.Status.DeepCopy(), m.address.String()
	status.Phase, status.StartTime, status.ContainerStatuses = corev1.PodRunning, new(stamp(s.first)), []corev1.ContainerStatus{container}
	status.HostIP, status.HostIPs = address, []corev1.HostIP{{IP: address}}
	status.PodIP, status.PodIPs = address, []corev1.PodIP{{IP: address}}
	status.Conditions = nil
	for _, kind := range []corev1.PodConditionType{corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled} {
		condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: stamp(now)}
		if !s.Ready && (kind == corev1.PodReady || kind == corev1.ContainersReady) {
			condition.Status, condition.Reason = corev1.ConditionFalse, "ContainersNotReady"
		}
		if i := slices.IndexFunc(pod.Status.Conditions, func(old corev1.PodCondition) bool { return old.Type == kind && old.Status == condition.Status }); i >= 0 {
			condition = pod.Status.Conditions[i]
		}
		status.Conditions = append(status.Conditions, condition)
	}
	return status
}

// usage is what the component behind a mirror Pod uses.
func (m *mirrors) usage(pod *corev1.Pod) map[string]corev1.ResourceList {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.seen[pod.Name]
	if s == nil || !s.Running {
		return nil
	}
	const idle = 5
	busy := max(s.milliCPU(reading{m.Clock().Since(s.first), s.CPU}), 0)
	return map[string]corev1.ResourceList{s.Program: {
		corev1.ResourceCPU:    *resource.NewMilliQuantity(idle+busy, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(s.Memory, resource.BinarySI),
	}}
}

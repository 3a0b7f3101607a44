package admission

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
)

// taintNewNode keeps Pods off a node until the node-lifecycle controller has seen it ready.
func taintNewNode(_ context.Context, r *Request) error {
	notReady := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
	if node, is := created[*corev1.Node](r); is &&
		!slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&notReady) }) {
		node.Spec.Taints = append(node.Spec.Taints, notReady)
	}
	return nil
}

// defaultTolerations is why a Pod stays five minutes on a node that has died.
func defaultTolerations(_ context.Context, r *Request) error {
	pod, is := r.Object.(*corev1.Pod)
	if !is || r.Subresource != "" {
		return nil
	}
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
				Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300)),
			})
		}
	}
	return nil
}

// tolerateExtendedResources opens the nodes that have, say, a GPU, and are tainted with its name, to the Pods that ask for one.
func tolerateExtendedResources(_ context.Context, r *Request) error {
	pod, is := r.Object.(*corev1.Pod)
	if !is || r.Subresource != "" {
		return nil
	}
	requested := sets.New[corev1.ResourceName]()
	for _, container := range containersOf(&pod.Spec) {
		requested = requested.Union(sets.KeySet(container.Resources.Requests))
	}
	for _, name := range sets.List(requested) {
		if key := string(name); strings.Contains(key, "/") && !strings.Contains(key, corev1.ResourceDefaultNamespacePrefix) {
			tolerate(&pod.Spec, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	return nil
}

func tolerate(spec *corev1.PodSpec, toleration corev1.Toleration) {
	if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) }) {
		spec.Tolerations = append(spec.Tolerations, toleration)
	}
}

// applyRuntimeClass gives a Pod the overhead of its RuntimeClass, and sends it to the nodes that have that runtime.
func applyRuntimeClass(c Config) plugin {
	classes := decoded.NewSet[*nodev1.RuntimeClass](c.Store)
	return func(ctx context.Context, r *Request) error {
		pod, is := created[*corev1.Pod](r)
		if !is {
			return nil
		}
		class, err := runtimeClassOf(ctx, r, classes, pod)
		if err != nil {
			return err
		}
		switch {
		case class.Overhead == nil:
		case len(pod.Spec.Overhead) > 0 && !equality.Semantic.DeepEqual(pod.Spec.Overhead, class.Overhead.PodFixed):
			return r.forbidden("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
		default:
			pod.Spec.Overhead = class.Overhead.PodFixed.DeepCopy()
		}
		return confine(r, &pod.Spec, class.Scheduling.DeepCopy())
	}
}

// checkOverhead refuses an overhead that no RuntimeClass gave.
func checkOverhead(c Config) plugin {
	classes := decoded.NewSet[*nodev1.RuntimeClass](c.Store)
	return func(ctx context.Context, r *Request) error {
		pod, is := created[*corev1.Pod](r)
		if !is || pod.Spec.Overhead == nil {
			return nil
		}
		class, err := runtimeClassOf(ctx, r, classes, pod)
		if err == nil && class.Overhead == nil {
			return r.forbidden("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead")
		}
		return err
	}
}

// runtimeClassOf returns an empty class for a Pod that names none.
func runtimeClassOf(ctx context.Context, r *Request, classes decoded.Set[*nodev1.RuntimeClass], pod *corev1.Pod) (*nodev1.RuntimeClass, error) {
	name := pod.Spec.RuntimeClassName
	if name == nil {
		return &nodev1.RuntimeClass{}, nil
	}
	class, err := classes.Find(ctx, "", *name)
	if apierrors.IsNotFound(err) {
		return nil, r.forbidden("pod rejected: RuntimeClass %q not found", *name)
	}
	return class, err
}

func confine(r *Request, spec *corev1.PodSpec, to *nodev1.Scheduling) error {
	if to == nil {
		return nil
	}
	for key, value := range to.NodeSelector {
		if own, set := spec.NodeSelector[key]; set && own != value {
			return r.forbidden("conflict: runtimeClass.scheduling.nodeSelector[%s] = %s; pod.spec.nodeSelector[%[1]s] = %[3]s", key, value, own)
		}
	}
	if spec.NodeSelector == nil {
		spec.NodeSelector = to.NodeSelector
	}
	maps.Copy(spec.NodeSelector, to.NodeSelector)
	for _, toleration := range to.Tolerations {
		tolerate(spec, toleration)
	}
	return nil
}

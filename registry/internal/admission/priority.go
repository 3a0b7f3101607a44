package admission

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

type priorityClasses = decoded.Set[*schedulingv1.PriorityClass]

// Bootstrap returns the two PriorityClasses that every cluster starts with.
func Bootstrap() []kinds.Object {
	class := func(name string, value int32, description string) kinds.Object {
		obj := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name, Generation: 1}, Value: value, Description: description}
		kinds.For[*schedulingv1.PriorityClass]().Codec.Default(obj)
		return obj
	}
	return []kinds.Object{
		class("system-cluster-critical", 2_000_000_000, "For Pods that the cluster needs, on whichever node."),
		class("system-node-critical", 2_000_001_000, "For Pods that their own node needs."),
	}
}

// resolvePriority turns the name of a class into a number, once: a Pod keeps it whatever becomes of the class.
func resolvePriority(c Config) plugin {
	classes := decoded.NewSet[*schedulingv1.PriorityClass](c.Store)
	return func(ctx context.Context, r *Request) error {
		pod, is := r.Object.(*corev1.Pod)
		if !is || r.Subresource != "" {
			return nil
		}
		if old, is := r.Old.(*corev1.Pod); is { // The manifest that is being put back never had these.
			pod.Spec.Priority = cmp.Or(pod.Spec.Priority, old.Spec.Priority)
			pod.Spec.PreemptionPolicy = cmp.Or(pod.Spec.PreemptionPolicy, old.Spec.PreemptionPolicy)
			return nil
		}
		class, err := priorityClassOf(ctx, classes, pod)
		if apierrors.IsNotFound(err) {
			return r.forbidden("no PriorityClass with name %s was found", pod.Spec.PriorityClassName)
		} else if err != nil {
			return err
		}
		policy := ptr.Deref(class.PreemptionPolicy, corev1.PreemptLowerPriority)
		if own := ptr.Deref(pod.Spec.Priority, class.Value); own != class.Value {
			return r.forbidden("the integer value of priority (%d) must not be provided in pod spec; "+
				"priority admission controller computed %d from the given PriorityClass name", own, class.Value)
		}
		if own := ptr.Deref(pod.Spec.PreemptionPolicy, policy); own != policy {
			return r.forbidden("the string value of PreemptionPolicy (%s) must not be provided in pod spec; "+
				"priority admission controller computed %s from the given PriorityClass name", own, policy)
		}
		pod.Spec.PriorityClassName, pod.Spec.Priority, pod.Spec.PreemptionPolicy = class.Name, new(class.Value), &policy
		return nil
	}
}

func priorityClassOf(ctx context.Context, classes priorityClasses, pod *corev1.Pod) (*schedulingv1.PriorityClass, error) {
	if pod.Spec.PriorityClassName == "" {
		return cmp.Or(defaultPriorityClass(classes), &schedulingv1.PriorityClass{}), nil
	}
	return classes.Find(ctx, "", pod.Spec.PriorityClassName)
}

// defaultPriorityClass takes the lowest, should a race have left several.
func defaultPriorityClass(classes priorityClasses) (lowest *schedulingv1.PriorityClass) {
	for _, class := range classes.List("") {
		if class.GlobalDefault && (lowest == nil || class.Value < lowest.Value) {
			lowest = class
		}
	}
	return lowest
}

// oneDefaultPriority refuses a second class with globalDefault.
func oneDefaultPriority(c Config) plugin {
	classes := decoded.NewSet[*schedulingv1.PriorityClass](c.Store)
	return func(_ context.Context, r *Request) error {
		if class, is := r.Object.(*schedulingv1.PriorityClass); is && class.GlobalDefault {
			if other := defaultPriorityClass(classes); other != nil && other.Name != class.Name {
				return r.forbidden("PriorityClass %s is already marked as default. Only one default can exist", other.Name)
			}
		}
		return nil
	}
}

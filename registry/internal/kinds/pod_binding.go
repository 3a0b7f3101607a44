package kinds

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/minikubeapi/minikube-api/internal/clock"
)

var podResource = corev1.SchemeGroupVersion.WithResource("pods")

// ErrModified is the cause of a conflict with a request that names an old resourceVersion. Clients match it.
var ErrModified = errors.New("the object has been modified; please apply your changes to the latest version and try again")

// checkTarget returns a plain error, since Kubernetes answers these mistakes with 500.
func checkTarget(command Object) error {
	at, target := newPlace().child("target"), command.(*corev1.Binding).Target
	oneOf(at.child("kind"), target.Kind, "Node", "")
	at.child("name").needs(target.Name)
	return at.report.errors.ToAggregate()
}

// bindPod is all that a scheduler does: it sets spec.nodeName, once. Of two schedulers that race, one gets a conflict.
func bindPod(ctx context.Context, _ Cluster, command, subject Object) (Effect, error) {
	binding, pod := command.(*corev1.Binding), subject.(*corev1.Pod)
	if err := checkBindable(pod, binding); err != nil {
		return Effect{}, err
	}
	pod.Spec.NodeName = binding.Target.Name
	pod.Labels = labels.Merge(pod.Labels, binding.Labels)
	for key, value := range binding.Annotations {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
	}
	setPodCondition(ctx, pod, corev1.PodCondition{Type: corev1.PodScheduled})
	return Effect{}, nil
}

func checkBindable(pod *corev1.Pod, binding *corev1.Binding) error {
	refuse := func(reason string, args ...any) error {
		return apierrors.NewConflict(schema.GroupResource{Resource: "pods/binding"}, pod.Name, fmt.Errorf("pod %s %s", pod.Name, fmt.Sprintf(reason, args...)))
	}
	switch {
	case binding.UID != "" && binding.UID != pod.UID:
		return refuse("has the UID %s, not %s", pod.UID, binding.UID)
	case binding.ResourceVersion != "" && binding.ResourceVersion != pod.ResourceVersion:
		return apierrors.NewConflict(podResource.GroupResource(), pod.Name, ErrModified)
	case pod.DeletionTimestamp != nil:
		return refuse("is being deleted, cannot be assigned to a host")
	case pod.Spec.NodeName != "":
		return refuse("is already assigned to node %q", pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		return refuse("has non-empty .spec.schedulingGates")
	}
	return nil
}

// setPodCondition makes a condition true, as of now unless it is true already.
func setPodCondition(ctx context.Context, pod *corev1.Pod, condition corev1.PodCondition) {
	condition.Status, condition.LastTransitionTime = corev1.ConditionTrue, clock.From(ctx).Stamp()
	conditions := &pod.Status.Conditions
	i := slices.IndexFunc(*conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	if i < 0 {
		*conditions = append(*conditions, condition)
		return
	}
	if old := (*conditions)[i]; old.Status == condition.Status {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	(*conditions)[i] = condition
}

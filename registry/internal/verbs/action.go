package verbs

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// act handles the kinds that are posted like objects and never stored: each is a command or a question.
func (v *Verbs) act(ctx context.Context, w *Write) (Result, error) {
	obj, err := v.admitAction(ctx, w)
	if err != nil {
		return Result{}, err
	}
	pod := Target{Kind: kinds.For[*corev1.Pod](), Namespace: w.Namespace, Name: obj.GetName()}
	var result Result
	switch obj := obj.(type) {
	case *corev1.Binding:
		result, err = v.bind(ctx, pod, obj, w.DryRun)
		result.Object = nil
	case *policyv1.Eviction:
		result, err = v.evict(ctx, pod, obj, w.DryRun)
		result.Object = nil
	case *authenticationv1.TokenRequest:
		result.Object, err = obj, v.issueToken(ctx, w.Target, obj)
	default:
		result.Object, err = v.Guard.Review(ctx, w.Namespace, obj)
	}
	result.Created = true
	return result, err
}

func (v *Verbs) admitAction(ctx context.Context, w *Write) (kinds.Object, error) {
	obj, err := w.parse(ctx)
	if err != nil {
		return nil, err
	}
	if w.Name != "" {
		if w.Subresource == "token" && obj.GetName() == "" {
			obj.SetName(w.Name)
		}
		if err := w.place(obj); err != nil {
			return nil, err
		}
	}
	request := w.request(admissionv1.Create, obj, nil, w.Options, w.DryRun)
	if obj, err = v.mutate(ctx, w.Target, request); err != nil {
		return nil, err
	}
	if _, binding := obj.(*corev1.Binding); binding || w.Name != "" { // A review has no name, and rules of its own.
		if err := invalid(w.View(), obj.GetName(), w.View().Validate(ctx, obj, nil)); err != nil {
			return nil, err
		}
	}
	return obj, v.Admission.Validate(ctx, request)
}

// bind is all that a scheduler does: it sets spec.nodeName, once. Of two schedulers that race, one gets a conflict.
func (v *Verbs) bind(ctx context.Context, t Target, binding *corev1.Binding, dryRun bool) (Result, error) {
	refuse := func(reason string, args ...any) error {
		return apierrors.NewConflict(schema.GroupResource{Resource: "pods/binding"}, t.Name, fmt.Errorf("pod %s %s", t.Name, fmt.Sprintf(reason, args...)))
	}
	return v.guarded(ctx, t, func(old kinds.Object) (*change, error) {
		pod, _ := old.(*corev1.Pod)
		switch {
		case pod == nil:
			return nil, t.notFound()
		case binding.UID != "" && binding.UID != pod.UID:
			return nil, refuse("has the UID %s, not %s", pod.UID, binding.UID)
		case binding.ResourceVersion != "" && binding.ResourceVersion != pod.ResourceVersion:
			return nil, t.conflict(errModified)
		case pod.DeletionTimestamp != nil:
			return nil, refuse("is being deleted, cannot be assigned to a host")
		case pod.Spec.NodeName != "":
			return nil, refuse("is already assigned to node %q", pod.Spec.NodeName)
		case len(pod.Spec.SchedulingGates) > 0:
			return nil, refuse("has non-empty .spec.schedulingGates")
		}
		pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
		pod.Labels = labels.Merge(pod.Labels, binding.Labels)
		for key, value := range binding.Annotations {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
		}
		setCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled})
		return &change{Target: t, obj: pod, dryRun: dryRun}, nil
	})
}

// setCondition makes a condition true as of now.
func setCondition(pod *corev1.Pod, condition corev1.PodCondition) {
	condition.Status, condition.LastTransitionTime = corev1.ConditionTrue, now()
	sameType := func(c corev1.PodCondition) bool { return c.Type == condition.Type }
	pod.Status.Conditions = append(slices.DeleteFunc(pod.Status.Conditions, sameType), condition)
}

func (v *Verbs) issueToken(ctx context.Context, t Target, request *authenticationv1.TokenRequest) error {
	account, err := v.Get(ctx, t, "")
	if err != nil {
		return err
	}
	return v.Guard.IssueToken(ctx, account.Object().(*corev1.ServiceAccount), request)
}

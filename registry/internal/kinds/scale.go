package kinds

import (
	"reflect"
	"sync"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ScaleKind returns the kind of every /scale subresource. It is how kubectl scale and the
// autoscaler resize a workload without knowing its kind.
func ScaleKind() *Kind { return scaleKind() }

var scaleKind = sync.OnceValue(func() *Kind {
	kind := Definition[*autoscalingv1.Scale]{
		Version: autoscalingv1.SchemeGroupVersion, Resource: "scale", Verbs: []string{"get", "patch", "update"},
		Columns: []string{"Name", "Desired", "Available", "Age"},
		Cells:   func(s *autoscalingv1.Scale) []any { return []any{s.Name, s.Spec.Replicas, s.Status.Replicas, age(s)} },
		Name: func(name string, prefix bool) []string {
			if !prefix {
				return nil // It is the workload's.
			}
			return apivalidation.NameIsDNSSubdomain(name, prefix)
		},
		Validate: func(at place, s *autoscalingv1.Scale) { notNegative(at.child("spec", "replicas"), &s.Spec.Replicas) },
	}.Kind()
	codec := kind.Codec.(*typedCodec)
	_, merged := schemasFor(codec, nil)
	kind.FieldManager = newOwnership(codec, merged).manager("scale", "status")
	return kind
})

// scaleOf maps a workload to a Scale, given where it keeps its replicas, how many it has and its selector.
func scaleOf[T Object](parts func(T) (wanted *int32, actual int32, selector *metav1.LabelSelector)) *Scale {
	return &Scale{
		ReplicasPath: []string{"spec", "replicas"},
		Get: func(obj Object) (*autoscalingv1.Scale, error) {
			wanted, actual, selector := parts(obj.(T))
			parsed, err := metav1.LabelSelectorAsSelector(selector)
			if err != nil {
				return nil, err
			}
			return &autoscalingv1.Scale{
				Spec:   autoscalingv1.ScaleSpec{Replicas: *wanted},
				Status: autoscalingv1.ScaleStatus{Replicas: actual, Selector: parsed.String()},
			}, nil
		},
		Set: func(obj Object, replicas int32) error {
			structField(obj, "Spec").FieldByName("Replicas").Set(reflect.ValueOf(&replicas))
			return nil
		},
	}
}

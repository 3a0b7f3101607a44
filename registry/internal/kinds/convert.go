package kinds

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// convert returns obj in the given version. The result may share memory with obj, or be obj.
// Only two built-in kinds have more than one stable version, and neither has more than two.
func convert(obj Object, to schema.GroupVersion) Object {
	var converted Object
	switch obj := obj.(type) {
	case *corev1.Event:
		if to == eventsv1.SchemeGroupVersion {
			converted = eventFromCore(obj)
		}
	case *eventsv1.Event:
		if to == corev1.SchemeGroupVersion {
			converted = eventToCore(obj)
		}
	case *autoscalingv1.HorizontalPodAutoscaler:
		if to == autoscalingv2.SchemeGroupVersion {
			converted = autoscalerFromV1(obj)
		}
	case *autoscalingv2.HorizontalPodAutoscaler:
		if to == autoscalingv1.SchemeGroupVersion {
			converted = autoscalerToV1(obj)
		}
	}
	if converted == nil {
		return obj
	}
	converted.GetObjectKind().SetGroupVersionKind(to.WithKind(obj.GetObjectKind().GroupVersionKind().Kind))
	return converted
}

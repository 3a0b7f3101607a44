package kinds

import (
	"encoding/json"
	"maps"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Version 1 knows one metric: CPU as a percentage. What else an autoscaler has travels in annotations,
// so that a client that reads it in version 1 and writes it back loses nothing.
const (
	metricsAnnotation        = "autoscaling.alpha.kubernetes.io/metrics"
	behaviorAnnotation       = "autoscaling.alpha.kubernetes.io/behavior"
	currentMetricsAnnotation = "autoscaling.alpha.kubernetes.io/current-metrics"
	conditionsAnnotation     = "autoscaling.alpha.kubernetes.io/conditions"
)

type autoscalerV1 = autoscalingv1.HorizontalPodAutoscaler

func autoscalerVersions() []version {
	return []version{
		versionOf(autoscalingv2.SchemeGroupVersion, defaultAutoscaler),
		versionOf(autoscalingv1.SchemeGroupVersion, defaultAutoscalerV1),
	}
}

func autoscalerV1Kind() *Kind {
	return Definition[*autoscalerV1]{
		Version: autoscalingv1.SchemeGroupVersion, Resource: "horizontalpodautoscalers", ShortNames: []string{"hpa"}, Categories: inAll,
		versions: autoscalerVersions(),
		Default:  defaultAutoscalerV1,
		Prepare: func(a, old *autoscalerV1) {
			copyAnnotations(a, orEmpty(old), currentMetricsAnnotation, conditionsAnnotation)
		},
		Validate: func(at place, a *autoscalerV1) { validateAutoscaler(at, autoscalerFromV1(a)) },
		Status: &Part[*autoscalerV1]{
			Prepare:  func(a, old *autoscalerV1) { copyAnnotations(a, old, metricsAnnotation, behaviorAnnotation) },
			Validate: func(at place, a, _ *autoscalerV1) { at.child("status").check(&autoscalerFromV1(a).Status) },
		},
		Columns: autoscalerColumns,
		Cells:   func(a *autoscalerV1) []any { return autoscalerCells(autoscalerFromV1(a)) },
	}.Kind()
}

func defaultAutoscalerV1(a *autoscalerV1) {
	fillNil(&a.Spec.MinReplicas, 1)
	// The other defaults are the stored version's, and so is the spelling of the annotations.
	stored := autoscalerToV1(autoscalerFromV1(a))
	a.Annotations, a.Spec, a.Status = stored.Annotations, stored.Spec, stored.Status
}

// copyAnnotations extends the division between spec and status to the annotations that stand for parts of them.
func copyAnnotations(a, old *autoscalerV1, keys ...string) {
	for _, key := range keys {
		delete(a.Annotations, key)
		if value, found := old.Annotations[key]; found {
			metav1.SetMetaDataAnnotation(&a.ObjectMeta, key, value)
		}
	}
}

func autoscalerToV1(a *autoscaler) *autoscalerV1 {
	v1 := &autoscalerV1{
		ObjectMeta: a.ObjectMeta,
		Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference(a.Spec.ScaleTargetRef),
			MinReplicas:    a.Spec.MinReplicas, MaxReplicas: a.Spec.MaxReplicas,
		},
		Status: autoscalingv1.HorizontalPodAutoscalerStatus{
			ObservedGeneration: a.Status.ObservedGeneration, LastScaleTime: a.Status.LastScaleTime,
			CurrentReplicas: a.Status.CurrentReplicas, DesiredReplicas: a.Status.DesiredReplicas,
		},
	}
	if i := slices.IndexFunc(a.Spec.Metrics, isCPUPercentage); i >= 0 {
		v1.Spec.TargetCPUUtilizationPercentage = a.Spec.Metrics[i].Resource.Target.AverageUtilization
	}
	others := slices.DeleteFunc(slices.Clone(a.Spec.Metrics), isCPUPercentage)
	for _, m := range a.Status.CurrentMetrics {
		if m.Type == autoscalingv2.ResourceMetricSourceType && orEmpty(m.Resource).Name == corev1.ResourceCPU && m.Resource.Current.AverageUtilization != nil {
			v1.Status.CurrentCPUUtilizationPercentage = m.Resource.Current.AverageUtilization
		}
	}
	v1.Annotations = maps.Clone(a.Annotations)
	pack := func(key string, value any, present bool) {
		if data, err := json.Marshal(value); present && err == nil {
			metav1.SetMetaDataAnnotation(&v1.ObjectMeta, key, string(data))
		}
	}
	pack(metricsAnnotation, mapped(others, metricToV1), len(others) > 0)
	pack(behaviorAnnotation, behaviorToV1(orEmpty(a.Spec.Behavior)), a.Spec.Behavior != nil)
	pack(currentMetricsAnnotation, mapped(a.Status.CurrentMetrics, measurementToV1), len(a.Status.CurrentMetrics) > 0)
	pack(conditionsAnnotation, a.Status.Conditions, len(a.Status.Conditions) > 0)
	return v1
}

func isCPUPercentage(m autoscalingv2.MetricSpec) bool {
	return m.Resource != nil && m.Resource.Name == corev1.ResourceCPU && m.Resource.Target.AverageUtilization != nil
}

func autoscalerFromV1(v1 *autoscalerV1) *autoscaler {
	a := &autoscaler{
		ObjectMeta: v1.ObjectMeta,
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(v1.Spec.ScaleTargetRef),
			MinReplicas:    v1.Spec.MinReplicas, MaxReplicas: v1.Spec.MaxReplicas,
		},
		Status: autoscalingv2.HorizontalPodAutoscalerStatus{
			ObservedGeneration: v1.Status.ObservedGeneration, LastScaleTime: v1.Status.LastScaleTime,
			CurrentReplicas: v1.Status.CurrentReplicas, DesiredReplicas: v1.Status.DesiredReplicas,
		},
	}
	a.Annotations = maps.Clone(v1.Annotations)
	a.Spec.Metrics = mapped(unpack[[]autoscalingv1.MetricSpec](a, metricsAnnotation), metricFromV1)
	if measured := unpack[[]autoscalingv1.MetricStatus](a, currentMetricsAnnotation); len(measured) > 0 {
		a.Status.CurrentMetrics = mapped(measured, measurementFromV1)
	}
	a.Status.Conditions = unpack[[]autoscalingv2.HorizontalPodAutoscalerCondition](a, conditionsAnnotation)
	if behavior := unpack[autoscalingv2.HorizontalPodAutoscalerBehavior](a, behaviorAnnotation); behavior.ScaleUp != nil || behavior.ScaleDown != nil {
		a.Spec.Behavior = &behavior
	}
	if percent := v1.Spec.TargetCPUUtilizationPercentage; percent != nil {
		a.Spec.Metrics = append(a.Spec.Metrics, cpuMetric(*percent))
	}
	if percent := v1.Status.CurrentCPUUtilizationPercentage; percent != nil && len(a.Status.CurrentMetrics) == 0 {
		a.Status.CurrentMetrics = []autoscalingv2.MetricStatus{{
			Type:     autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricStatus{Name: corev1.ResourceCPU, Current: autoscalingv2.MetricValueStatus{AverageUtilization: percent}},
		}}
	}
	defaultAutoscaler(a)
	a.Spec.MinReplicas = v1.Spec.MinReplicas // An apply converts an object from which it has taken the field, and must find it gone.
	return a
}

// unpack returns what an annotation stands for. As in Kubernetes, one that cannot be read is dropped.
func unpack[T any](a *autoscaler, key string) T {
	var value, nothing T
	if json.Unmarshal([]byte(a.Annotations[key]), &value) != nil {
		return nothing
	}
	return value
}

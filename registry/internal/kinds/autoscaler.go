package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

func autoscalerKind() *Kind {
	return Definition[*autoscaler]{
		Version: autoscalingv2.SchemeGroupVersion, Resource: "horizontalpodautoscalers", ShortNames: []string{"hpa"}, Categories: inAll,
		versions: autoscalerVersions(),
		Default:  defaultAutoscaler,
		Validate: validateAutoscaler,
		Status:   &Part[*autoscaler]{Validate: func(at place, a, _ *autoscaler) { at.child("status").check(&a.Status) }},
		Columns:  autoscalerColumns, Cells: autoscalerCells,
	}.Kind()
}

func defaultAutoscaler(a *autoscaler) {
	for _, key := range []string{metricsAnnotation, behaviorAnnotation, currentMetricsAnnotation, conditionsAnnotation} {
		delete(a.Annotations, key) // They belong to version 1.
	}
	fillNil(&a.Spec.MinReplicas, 1)
	if len(a.Spec.Metrics) == 0 {
		a.Spec.Metrics = []autoscalingv2.MetricSpec{cpuMetric(80)}
	}
	if behavior := a.Spec.Behavior; behavior != nil {
		double := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
		fourMore := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}
		defaultScalingRules(&behavior.ScaleUp, fourMore, double)
		defaultScalingRules(&behavior.ScaleDown, double)
		fillNil(&behavior.ScaleUp.StabilizationWindowSeconds, 0)
	}
}

func cpuMetric(percent int32) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
		Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
	}}
}

func defaultScalingRules(field **autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) {
	rules := fillNil(field, autoscalingv2.HPAScalingRules{})
	fillNil(&rules.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if rules.Policies == nil {
		rules.Policies = policies
	}
}

func validateAutoscaler(at place, a *autoscaler) {
	at, spec := at.child("spec"), &a.Spec
	at.check(spec)
	if spec.MaxReplicas < *spec.MinReplicas {
		at.child("maxReplicas").invalid(spec.MaxReplicas, "must be no less than `minReplicas`")
	}
	// With no Pods there is nothing to measure, but for what is measured elsewhere.
	at.child("metrics").forbiddenIf(*spec.MinReplicas == 0 && !slices.ContainsFunc(spec.Metrics, func(m autoscalingv2.MetricSpec) bool {
		return m.Type == autoscalingv2.ObjectMetricSourceType || m.Type == autoscalingv2.ExternalMetricSourceType
	}), "scaling to zero needs an Object or External metric")
	validateReference(at.child("scaleTargetRef"), spec.ScaleTargetRef)
	if ref := spec.ScaleTargetRef; strings.IndexByte(ref.APIVersion, '/') <= 0 && ref.Kind != "ReplicationController" {
		at.child("scaleTargetRef", "apiVersion").invalid(ref.APIVersion, "apiVersion must specify API group")
	}
	for at, metric := range each(at.child("metrics"), spec.Metrics) {
		validateMetric(at, metric)
	}
}

func validateReference(at place, ref autoscalingv2.CrossVersionObjectReference) {
	at.check(&ref)
	if _, err := schema.ParseGroupVersion(ref.APIVersion); err != nil {
		at.child("apiVersion").invalid(ref.APIVersion, err.Error())
	}
}

// metricFields names the field that holds each type of metric.
var metricFields = map[autoscalingv2.MetricSourceType]string{
	"ContainerResource": "containerResource", "External": "external", "Object": "object", "Pods": "pods", "Resource": "resource",
}

func validateMetric(at place, m *autoscalingv2.MetricSpec) {
	at.child("type").needs(string(m.Type))
	oneOf(at.child("type"), m.Type, slices.Sorted(maps.Keys(metricFields))...)
	set, want := chosen(m), metricFields[m.Type]
	if want != "" && !slices.Contains(set, want) {
		at.child(want).required("must populate information for the given metric source")
	}
	for _, name := range set {
		at.child(name).forbiddenIf(len(set) > 1 && name != want, "must populate the given metric source only")
	}
	switch {
	case m.Object != nil:
		validateReference(at.child("object", "describedObject"), m.Object.DescribedObject)
		validateNamedMetric(at.child("object"), m.Object.Metric, m.Object.Target, m.Object.Target.Value)
	case m.External != nil:
		validateNamedMetric(at.child("external"), m.External.Metric, m.External.Target, m.External.Target.Value)
		at.child("external", "target", "value").forbiddenIf(m.External.Target.Value != nil && m.External.Target.AverageValue != nil,
			"may not be set beside averageValue")
	case m.Pods != nil:
		validateNamedMetric(at.child("pods"), m.Pods.Metric, m.Pods.Target, nil)
	case m.Resource != nil:
		validateResourceMetric(at.child("resource"), m.Resource.Name, m.Resource.Target)
	case m.ContainerResource != nil:
		at.child("containerResource", "container").needs(m.ContainerResource.Container, dnsLabel)
		if name := m.ContainerResource.Name; name != "" {
			at.child("containerResource", "name").containerResourceName(name)
		}
		validateResourceMetric(at.child("containerResource"), m.ContainerResource.Name, m.ContainerResource.Target)
	}
}

func validateNamedMetric(at place, metric autoscalingv2.MetricIdentifier, target autoscalingv2.MetricTarget, total *resource.Quantity) {
	at.child("metric", "name").needs(metric.Name, pathSegment)
	validateMetricTarget(at.child("target"), target)
	if target.AverageValue == nil && total == nil {
		at.child("target", "averageValue").required("")
	}
}

func validateResourceMetric(at place, name corev1.ResourceName, target autoscalingv2.MetricTarget) {
	at.child("name").needs(string(name))
	validateMetricTarget(at.child("target"), target)
	if target.AverageUtilization == nil && target.AverageValue == nil {
		at.child("target", "averageUtilization").required("unless averageValue is set")
	}
	at.child("target", "averageValue").forbiddenIf(target.AverageUtilization != nil && target.AverageValue != nil, "may not be set beside averageUtilization")
}

func validateMetricTarget(at place, target autoscalingv2.MetricTarget) {
	at.child("type").needs(string(target.Type))
	if !slices.Contains([]autoscalingv2.MetricTargetType{"Utilization", "Value", "AverageValue"}, target.Type) {
		at.child("type").invalid(target.Type, "must be Utilization, Value or AverageValue")
	}
	positive(at.child("averageUtilization"), target.AverageUtilization)
	for name, value := range map[string]*resource.Quantity{"value": target.Value, "averageValue": target.AverageValue} {
		if value != nil && value.Sign() <= 0 {
			at.child(name).invalid(value.String(), "must be positive")
		}
	}
}

var autoscalerColumns = []string{"Name", "Reference", "Targets", "MinPods", "MaxPods", "Replicas", "Age"}

func autoscalerCells(a *autoscaler) []any {
	var targets []string
	for i, metric := range a.Spec.Metrics {
		var current autoscalingv2.MetricStatus
		if i < len(a.Status.CurrentMetrics) {
			current = a.Status.CurrentMetrics[i]
		}
		targets = append(targets, metricCell(metric, current))
	}
	return []any{
		a.Name, a.Spec.ScaleTargetRef.Kind + "/" + a.Spec.ScaleTargetRef.Name, firstFew(2, targets, ", "),
		shown(a.Spec.MinReplicas, "<unset>"), a.Spec.MaxReplicas, a.Status.CurrentReplicas, age(a),
	}
}

// metricCell shows a measurement against its target, as in "cpu: 40%/80%".
func metricCell(m autoscalingv2.MetricSpec, s autoscalingv2.MetricStatus) string {
	switch {
	case m.Resource != nil:
		return resourceMetricCell(m.Resource.Name, orEmpty(s.Resource).Current, m.Resource.Target)
	case m.ContainerResource != nil:
		return resourceMetricCell(m.ContainerResource.Name, orEmpty(s.ContainerResource).Current, m.ContainerResource.Target)
	case m.Pods != nil:
		return against(orEmpty(s.Pods).Current.AverageValue, m.Pods.Target.AverageValue)
	case m.Object != nil:
		return totalMetricCell(orEmpty(s.Object).Current, m.Object.Target)
	case m.External != nil:
		return totalMetricCell(orEmpty(s.External).Current, m.External.Target)
	default:
		return "<unknown type>"
	}
}

func against(current, target *resource.Quantity) string {
	return shown(current, "<unknown>") + "/" + shown(target, "<auto>")
}

func totalMetricCell(current autoscalingv2.MetricValueStatus, target autoscalingv2.MetricTarget) string {
	if target.AverageValue != nil {
		return against(current.AverageValue, target.AverageValue) + " (avg)"
	}
	return against(current.Value, target.Value)
}

func resourceMetricCell(name corev1.ResourceName, current autoscalingv2.MetricValueStatus, target autoscalingv2.MetricTarget) string {
	if target.AverageValue != nil {
		return fmt.Sprintf("%s: %s", name, against(current.AverageValue, target.AverageValue))
	}
	percent := func(n *int32, absent string) string {
		if n == nil {
			return absent
		}
		return fmt.Sprintf("%d%%", *n)
	}
	return fmt.Sprintf("%s: %s/%s", name, percent(current.AverageUtilization, "<unknown>"), percent(target.AverageUtilization, "<auto>"))
}

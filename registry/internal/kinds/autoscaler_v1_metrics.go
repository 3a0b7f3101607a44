package kinds

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
)

// In version 1's annotations, each sort of metric names its target and its measurement in a way of its own.

func metricToV1(m autoscalingv2.MetricSpec) autoscalingv1.MetricSpec {
	v1 := autoscalingv1.MetricSpec{Type: autoscalingv1.MetricSourceType(m.Type)}
	if o := m.Object; o != nil {
		v1.Object = &autoscalingv1.ObjectMetricSource{
			Target: autoscalingv1.CrossVersionObjectReference(o.DescribedObject), MetricName: o.Metric.Name, Selector: o.Metric.Selector,
			TargetValue: *orEmpty(o.Target.Value), AverageValue: o.Target.AverageValue,
		}
	}
	if p := m.Pods; p != nil {
		v1.Pods = &autoscalingv1.PodsMetricSource{MetricName: p.Metric.Name, Selector: p.Metric.Selector, TargetAverageValue: *orEmpty(p.Target.AverageValue)}
	}
	if r := m.Resource; r != nil {
		v1.Resource = &autoscalingv1.ResourceMetricSource{
			Name: r.Name, TargetAverageUtilization: r.Target.AverageUtilization, TargetAverageValue: r.Target.AverageValue,
		}
	}
	if c := m.ContainerResource; c != nil {
		v1.ContainerResource = &autoscalingv1.ContainerResourceMetricSource{
			Name: c.Name, Container: c.Container, TargetAverageUtilization: c.Target.AverageUtilization, TargetAverageValue: c.Target.AverageValue,
		}
	}
	if e := m.External; e != nil {
		v1.External = &autoscalingv1.ExternalMetricSource{
			MetricName: e.Metric.Name, MetricSelector: e.Metric.Selector, TargetValue: e.Target.Value, TargetAverageValue: e.Target.AverageValue,
		}
	}
	return v1
}

func metricFromV1(v1 autoscalingv1.MetricSpec) autoscalingv2.MetricSpec {
	m := autoscalingv2.MetricSpec{Type: autoscalingv2.MetricSourceType(v1.Type)}
	if o := v1.Object; o != nil {
		m.Object = &autoscalingv2.ObjectMetricSource{
			DescribedObject: autoscalingv2.CrossVersionObjectReference(o.Target),
			Metric:          autoscalingv2.MetricIdentifier{Name: o.MetricName, Selector: o.Selector},
			Target:          targetOf(&o.TargetValue, o.AverageValue, nil),
		}
		if o.AverageValue != nil && o.TargetValue.IsZero() { // Version 1 cannot leave the value out.
			m.Object.Target.Value = nil
		}
	}
	if p := v1.Pods; p != nil {
		m.Pods = &autoscalingv2.PodsMetricSource{
			Metric: autoscalingv2.MetricIdentifier{Name: p.MetricName, Selector: p.Selector}, Target: targetOf(nil, &p.TargetAverageValue, nil),
		}
	}
	if r := v1.Resource; r != nil {
		m.Resource = &autoscalingv2.ResourceMetricSource{Name: r.Name, Target: targetOf(nil, r.TargetAverageValue, r.TargetAverageUtilization)}
	}
	if c := v1.ContainerResource; c != nil {
		m.ContainerResource = &autoscalingv2.ContainerResourceMetricSource{
			Name: c.Name, Container: c.Container, Target: targetOf(nil, c.TargetAverageValue, c.TargetAverageUtilization),
		}
	}
	if e := v1.External; e != nil {
		m.External = &autoscalingv2.ExternalMetricSource{
			Metric: autoscalingv2.MetricIdentifier{Name: e.MetricName, Selector: e.MetricSelector}, Target: targetOf(e.TargetValue, e.TargetAverageValue, nil),
		}
	}
	return m
}

// targetOf tells a target's type by which figure it has.
func targetOf(value, average *resource.Quantity, utilization *int32) autoscalingv2.MetricTarget {
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, Value: value, AverageValue: average, AverageUtilization: utilization}
	if utilization != nil {
		target.Type = autoscalingv2.UtilizationMetricType
	} else if value != nil && average == nil {
		target.Type = autoscalingv2.ValueMetricType
	}
	return target
}

func measurementToV1(m autoscalingv2.MetricStatus) autoscalingv1.MetricStatus {
	v1 := autoscalingv1.MetricStatus{Type: autoscalingv1.MetricSourceType(m.Type)}
	if o := m.Object; o != nil {
		v1.Object = &autoscalingv1.ObjectMetricStatus{
			Target: autoscalingv1.CrossVersionObjectReference(o.DescribedObject), MetricName: o.Metric.Name, Selector: o.Metric.Selector,
			CurrentValue: *orEmpty(o.Current.Value), AverageValue: o.Current.AverageValue,
		}
	}
	if p := m.Pods; p != nil {
		v1.Pods = &autoscalingv1.PodsMetricStatus{MetricName: p.Metric.Name, Selector: p.Metric.Selector, CurrentAverageValue: *orEmpty(p.Current.AverageValue)}
	}
	if r := m.Resource; r != nil {
		v1.Resource = &autoscalingv1.ResourceMetricStatus{
			Name: r.Name, CurrentAverageUtilization: r.Current.AverageUtilization, CurrentAverageValue: *orEmpty(r.Current.AverageValue),
		}
	}
	if c := m.ContainerResource; c != nil {
		v1.ContainerResource = &autoscalingv1.ContainerResourceMetricStatus{
			Name: c.Name, Container: c.Container, CurrentAverageUtilization: c.Current.AverageUtilization, CurrentAverageValue: *orEmpty(c.Current.AverageValue),
		}
	}
	if e := m.External; e != nil {
		v1.External = &autoscalingv1.ExternalMetricStatus{
			MetricName: e.Metric.Name, MetricSelector: e.Metric.Selector, CurrentValue: *orEmpty(e.Current.Value), CurrentAverageValue: e.Current.AverageValue,
		}
	}
	return v1
}

func measurementFromV1(v1 autoscalingv1.MetricStatus) autoscalingv2.MetricStatus {
	type current = autoscalingv2.MetricValueStatus
	m := autoscalingv2.MetricStatus{Type: autoscalingv2.MetricSourceType(v1.Type)}
	if o := v1.Object; o != nil {
		m.Object = &autoscalingv2.ObjectMetricStatus{
			DescribedObject: autoscalingv2.CrossVersionObjectReference(o.Target),
			Metric:          autoscalingv2.MetricIdentifier{Name: o.MetricName, Selector: o.Selector},
			Current:         current{Value: &o.CurrentValue, AverageValue: o.AverageValue},
		}
	}
	if p := v1.Pods; p != nil {
		m.Pods = &autoscalingv2.PodsMetricStatus{
			Metric: autoscalingv2.MetricIdentifier{Name: p.MetricName, Selector: p.Selector}, Current: current{AverageValue: &p.CurrentAverageValue},
		}
	}
	if r := v1.Resource; r != nil {
		m.Resource = &autoscalingv2.ResourceMetricStatus{
			Name: r.Name, Current: current{AverageValue: &r.CurrentAverageValue, AverageUtilization: r.CurrentAverageUtilization},
		}
	}
	if c := v1.ContainerResource; c != nil {
		m.ContainerResource = &autoscalingv2.ContainerResourceMetricStatus{
			Name: c.Name, Container: c.Container, Current: current{AverageValue: &c.CurrentAverageValue, AverageUtilization: c.CurrentAverageUtilization},
		}
	}
	if e := v1.External; e != nil {
		m.External = &autoscalingv2.ExternalMetricStatus{
			Metric:  autoscalingv2.MetricIdentifier{Name: e.MetricName, Selector: e.MetricSelector},
			Current: current{Value: &e.CurrentValue, AverageValue: e.CurrentAverageValue},
		}
	}
	return m
}

// rulesInV1 are scaling rules under the names of Go fields, which is how Kubernetes happens to write them.
// Reading ignores case, and so needs no such type.
type rulesInV1 struct {
	StabilizationWindowSeconds *int32
	SelectPolicy               *autoscalingv2.ScalingPolicySelect
	Policies                   []policyInV1
	Tolerance                  *resource.Quantity
}

type policyInV1 struct {
	Type                 autoscalingv2.HPAScalingPolicyType
	Value, PeriodSeconds int32
}

func behaviorToV1(behavior *autoscalingv2.HorizontalPodAutoscalerBehavior) any {
	convert := func(r *autoscalingv2.HPAScalingRules) *rulesInV1 {
		if r == nil {
			return nil
		}
		policies := mapped(r.Policies, func(p autoscalingv2.HPAScalingPolicy) policyInV1 { return policyInV1{p.Type, p.Value, p.PeriodSeconds} })
		return &rulesInV1{r.StabilizationWindowSeconds, r.SelectPolicy, policies, r.Tolerance}
	}
	return struct{ ScaleUp, ScaleDown *rulesInV1 }{convert(behavior.ScaleUp), convert(behavior.ScaleDown)}
}

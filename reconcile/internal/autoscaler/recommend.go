package autoscaler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// tolerance is how far from its target a metric may be without anything being done.
const tolerance = 0.1

// recommend returns the most replicas that any metric asks for. If one cannot be read, the others may still add
// replicas, but not take any away.
func (a *controller) recommend(ctx context.Context, h *hpa, selector labels.Selector, current int32) (most int32, why string, failed *failure) {
	pods := objects.Where(a.selected(h.Namespace, selector), func(pod *corev1.Pod) bool {
		return !objects.Deleting(pod) && pod.Status.Phase != corev1.PodFailed
	})
	usage, unread := a.usage(ctx, h.Namespace, selector)
	h.Status.CurrentMetrics, most = make([]autoscalingv2.MetricStatus, len(h.Spec.Metrics)), -1
	for i, spec := range h.Spec.Metrics {
		m, err := metricOf(spec)
		var replicas int32
		var value autoscalingv2.MetricValueStatus
		if err = cmp.Or(err, unread); err == nil {
			replicas, value, err = m.replicasFor(pods, usage, current)
		}
		if err != nil {
			failed = cmp.Or(failed, &failure{"FailedGet" + string(spec.Type) + "Metric", err})
			continue
		}
		if h.Status.CurrentMetrics[i] = m.status(value); replicas > most {
			most, why = replicas, fmt.Sprintf("%s is above its target", m.resource)
		}
	}
	switch {
	case most >= current:
		return most, why, nil
	case failed != nil:
		return 0, "", failed
	}
	return most, "All metrics below target", nil
}

// usage asks metrics.k8s.io about some Pods, and returns the answer by their names.
func (a *controller) usage(ctx context.Context, namespace string, selector labels.Selector) (map[string][]metricsv1beta1.ContainerMetrics, error) {
	answer, err := a.Client().CoreV1().RESTClient().Get().AbsPath("/apis", metricsv1beta1.SchemeGroupVersion.String()).
		Namespace(namespace).Resource("pods").Param("labelSelector", selector.String()).
		SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("unable to fetch metrics from resource metrics API: %w", err)
	}
	var list metricsv1beta1.PodMetricsList
	err = utiljson.Unmarshal(answer, &list)
	byPod := map[string][]metricsv1beta1.ContainerMetrics{}
	for _, pod := range list.Items {
		byPod[pod.Name] = pod.Containers
	}
	return byPod, err
}

// A metric is the use of a resource by whole Pods, or by one container of each.
type metric struct {
	resource  corev1.ResourceName
	container string // empty for all
	target    autoscalingv2.MetricTarget
}

func metricOf(spec autoscalingv2.MetricSpec) (metric, error) {
	switch {
	case spec.Resource != nil:
		return metric{spec.Resource.Name, "", spec.Resource.Target}, nil
	case spec.ContainerResource != nil:
		return metric{spec.ContainerResource.Name, spec.ContainerResource.Container, spec.ContainerResource.Target}, nil
	}
	return metric{}, fmt.Errorf("metrics of the type %s need an adapter, and none is simulated", spec.Type)
}

func (m metric) status(value autoscalingv2.MetricValueStatus) autoscalingv2.MetricStatus {
	if m.container == "" {
		return autoscalingv2.MetricStatus{
			Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricStatus{Name: m.resource, Current: value},
		}
	}
	return autoscalingv2.MetricStatus{
		Type:              autoscalingv2.ContainerResourceMetricSourceType,
		ContainerResource: &autoscalingv2.ContainerResourceMetricStatus{Name: m.resource, Container: m.container, Current: value},
	}
}

// A load adds up some Pods, in thousandths of the resource's unit.
type load struct{ pods, used, requested, target float64 }

func (l load) plus(other load) load {
	return load{l.pods + other.pods, l.used + other.used, l.requested + other.requested, l.target + other.target}
}

func (l load) ratio() float64 { return l.used / l.target }

// replicasFor returns how many Pods would bring the metric to its target, and what it is now.
func (m metric) replicasFor(pods []*corev1.Pod, usage map[string][]metricsv1beta1.ContainerMetrics, current int32,
) (_ int32, value autoscalingv2.MetricValueStatus, _ error) {
	var measured, unready, missing load
	for _, pod := range pods {
		one, known, err := m.loadOf(pod, usage[pod.Name])
		switch {
		case err != nil:
			return 0, value, err
		case pod.Status.Phase == corev1.PodPending, known && m.resource == corev1.ResourceCPU && !podstate.Ready(pod):
			one.used = 0 // What a Pod burns while it starts says nothing of the demand.
			unready = unready.plus(one)
		case !known:
			missing = missing.plus(one)
		default:
			measured = measured.plus(one)
		}
	}
	if measured.pods == 0 {
		return 0, value, errors.New("did not receive metrics for targeted pods (pods might be unready)")
	}
	value.AverageValue = resource.NewMilliQuantity(int64(measured.used/measured.pods), resource.DecimalSI)
	if m.target.AverageUtilization != nil {
		value.AverageUtilization = new(int32(min(100*measured.used/measured.requested, math.MaxInt32)))
	}

	// Pods that cannot be measured are taken to do whatever argues against a change: nothing, or all that they may.
	rising := measured.ratio() > 1
	all := measured.plus(missing).plus(unready)
	if !rising {
		missing.used = max(missing.requested, missing.target)
		all = measured.plus(missing)
	}
	replicas := int32(min(math.Ceil(all.ratio()*all.pods), math.MaxInt32))
	if math.Abs(all.ratio()-1) <= tolerance || rising != (all.ratio() > 1) || all != measured && rising != (replicas > current) {
		return current, value, nil
	}
	return replicas, value, nil
}

// loadOf returns one Pod's part, and whether its use is known.
func (m metric) loadOf(pod *corev1.Pod, usage []metricsv1beta1.ContainerMetrics) (one load, known bool, _ error) {
	one.pods = 1
	for _, c := range usage {
		if used, has := c.Usage[m.resource]; has && (m.container == "" || m.container == c.Name) {
			one.used, known = one.used+float64(used.MilliValue()), true
		}
	}
	if m.target.AverageUtilization == nil {
		one.target = float64(cmp.Or(m.target.AverageValue, &resource.Quantity{}).MilliValue())
		return one, known, nil
	}
	requested, err := m.requestOf(pod)
	one.requested, one.target = requested, requested*float64(*m.target.AverageUtilization)/100
	return one, known, err
}

// requestOf returns what a utilization is a share of. The commonest mistake with an autoscaler is to have none.
func (m metric) requestOf(pod *corev1.Pod) (total float64, _ error) {
	if whole := pod.Spec.Resources; m.container == "" && whole != nil && !whole.Requests.Name(m.resource, "").IsZero() {
		return float64(whole.Requests.Name(m.resource, "").MilliValue()), nil
	}
	sidecars := objects.Where(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.RestartPolicy != nil })
	for _, c := range append(sidecars, pod.Spec.Containers...) {
		if m.container != "" && m.container != c.Name {
			continue
		}
		request, has := c.Resources.Requests[m.resource]
		if !has {
			return 0, fmt.Errorf("missing request for %s in container %s of Pod %s", m.resource, c.Name, pod.Name)
		}
		total += float64(request.MilliValue())
	}
	if total == 0 {
		return 0, fmt.Errorf("no %s is requested by what is measured in Pod %s", m.resource, pod.Name)
	}
	return total, nil
}

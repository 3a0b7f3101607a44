package usage

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Meter returns what each running container of a Pod uses, by name.
type Meter func(*corev1.Pod) map[string]corev1.ResourceList

var window = metav1.Duration{Duration: 10 * time.Second}

// Server measures one cluster.
type Server struct {
	pods  decoded.Set[*corev1.Pod]
	nodes decoded.Set[*corev1.Node]
	meter Meter
}

// New returns nil if there is no meter.
func New(st *store.Store, meter Meter) *Server {
	if meter == nil {
		return nil
	}
	return &Server{decoded.NewSet[*corev1.Pod](st), decoded.NewSet[*corev1.Node](st), meter}
}

func (s *Server) podMetrics(namespace string, now metav1.Time) (all []kinds.Object) {
	for _, pod := range s.pods.List(namespace) {
		used := s.meter(pod)
		metrics := &v1beta1.PodMetrics{ObjectMeta: metadataOf(pod, now), Timestamp: now, Window: window}
		for _, name := range slices.Sorted(maps.Keys(used)) {
			metrics.Containers = append(metrics.Containers, v1beta1.ContainerMetrics{Name: name, Usage: used[name]})
		}
		if len(used) > 0 {
			all = append(all, metrics)
		}
	}
	return all
}

func (s *Server) nodeMetrics(_ string, now metav1.Time) (all []kinds.Object) {
	byNode := map[string]corev1.ResourceList{}
	for _, pod := range s.pods.List(metav1.NamespaceAll) {
		for _, used := range s.meter(pod) {
			byNode[pod.Spec.NodeName] = quota.Add(byNode[pod.Spec.NodeName], used)
		}
	}
	// What a machine uses for itself.
	system := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("20m"), corev1.ResourceMemory: resource.MustParse("200Mi")}
	for _, node := range s.nodes.List("") {
		if slices.ContainsFunc(node.Status.Conditions, isReady) {
			all = append(all, &v1beta1.NodeMetrics{
				ObjectMeta: metadataOf(node, now), Timestamp: now, Window: window, Usage: quota.Add(system, byNode[node.Name]),
			})
		}
	}
	return all
}

func isReady(c corev1.NodeCondition) bool {
	return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
}

func metadataOf(obj kinds.Object, now metav1.Time) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), Labels: obj.GetLabels(), CreationTimestamp: now}
}

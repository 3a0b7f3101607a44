package quota

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	obj := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

func texts(list corev1.ResourceList) map[string]string {
	texts := map[string]string{}
	for name, amount := range list {
		texts[string(name)] = amount.String()
	}
	return texts
}

func TestUsage(t *testing.T) {
	for _, c := range []struct {
		resource string
		obj      runtime.Object
		want     map[string]string
	}{
		{"widgets.example.com", nil, map[string]string{"count/widgets.example.com": "1"}},
		{"secrets", nil, map[string]string{"count/secrets": "1", "secrets": "1"}},
		{"pods", parse[corev1.Pod](t, `spec:
  initContainers: [{resources: {requests: {cpu: 2}}}]
  containers: [{resources: {requests: {cpu: 1, a.io/gpu: 1}, limits: {memory: 1Gi, a.io/gpu: 1}}}, {resources: {limits: {memory: 1Gi}}}]`),
			map[string]string{"count/pods": "1", "pods": "1", "cpu": "2", "requests.cpu": "2", "requests.a.io/gpu": "1", "limits.memory": "2Gi"}},
		{"pods", parse[corev1.Pod](t, `{spec: {containers: [{resources: {requests: {cpu: 1}}}]}, status: {phase: Failed}}`),
			map[string]string{"count/pods": "1"}},
		{"services", parse[corev1.Service](t, `spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{nodePort: 30000}, {}]}`),
			map[string]string{"count/services": "1", "services": "1", "services.loadbalancers": "1", "services.nodeports": "1"}},
		{"persistentvolumeclaims", parse[corev1.PersistentVolumeClaim](t, `spec: {storageClassName: gold, resources: {requests: {storage: 1Gi}}}`),
			map[string]string{
				"count/persistentvolumeclaims": "1", "persistentvolumeclaims": "1", "requests.storage": "1Gi",
				"gold" + storageClassInfix + "persistentvolumeclaims": "1", "gold" + storageClassInfix + "requests.storage": "1Gi",
			}},
	} {
		resource := schema.ParseGroupResource(c.resource)
		usage := Usage(resource, c.obj)
		if diff := cmp.Diff(c.want, texts(usage)); diff != "" {
			t.Errorf("%s: %s", c.resource, diff)
		}
		// Or the controller would never give back what admission has charged.
		for name := range usage {
			if got, _ := Resource(name); got != resource {
				t.Errorf("%s is charged for %s, but counted from %s", name, resource, got)
			}
		}
	}
}

func TestUsedCountsWhatIsInScope(t *testing.T) {
	pods := []*corev1.Pod{
		parse[corev1.Pod](t, `spec: {containers: [{resources: {requests: {cpu: 1}}}], priorityClassName: high}`),
		parse[corev1.Pod](t, `spec: {containers: [{resources: {requests: {cpu: 2}}}], activeDeadlineSeconds: 1}`),
		parse[corev1.Pod](t, `spec: {containers: [{resources: {requests: {cpu: 4}}}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{namespaces: [a]}]}}}`),
		parse[corev1.Pod](t, `spec: {containers: [{}]}`),
	}
	const byClass = "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, "
	for scope, want := range map[string][2]string{
		"scopes: []":                                   {"4", "7"},
		"scopes: [Terminating]":                        {"1", "2"},
		"scopes: [BestEffort]":                         {"1", "0"},
		"scopes: [NotTerminating, NotBestEffort]":      {"2", "5"},
		"scopes: [CrossNamespacePodAffinity]":          {"1", "4"},
		byClass + "operator: In, values: [high]}]}":    {"1", "1"},
		byClass + "operator: NotIn, values: [high]}]}": {"3", "6"},
	} {
		q := parse[corev1.ResourceQuota](t, "spec: {hard: {pods: 9, cpu: 9, secrets: 9}, "+scope+"}")
		if diff := cmp.Diff(map[string]string{"pods": want[0], "cpu": want[1]}, texts(Used(q, schema.GroupResource{Resource: "pods"}, pods))); diff != "" {
			t.Errorf("%s: %s", scope, diff)
		}
	}
}

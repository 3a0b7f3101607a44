package sim_test

import (
	"context"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func usingCPU(name, requests string) string {
	return clustertest.Object("apps/v1", "Deployment", name, `spec: {selector: {matchLabels: {app: `+name+`}}, template: {
		metadata: {labels: {app: `+name+`}, annotations: {minikube-api/cpu: 250m}},
		spec: {containers: [{name: app, image: example.com/app, resources: {requests: {`+requests+`}}}]}}}`)
}

func autoscalerOf(name string) string {
	return clustertest.Object("autoscaling/v2", "HorizontalPodAutoscaler", name,
		"spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "+name+"}}")
}

func TestAnAutoscalerFollowsTheMetrics(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Profile: sim.Realistic})
	c.Create(usingCPU("busy", "cpu: 100m"), usingCPU("unbounded", ""))
	c.Await("deployments", "{.items[*].status.readyReplicas}", "1 1")
	c.Await("pods.metrics.k8s.io?app=busy", "{.items[*].containers[*].usage.cpu}", "250m")

	c.Create(autoscalerOf("busy"), autoscalerOf("unbounded"), autoscalerOf("missing"))
	c.Await("deployments/busy", "{.status.readyReplicas}", "3")
	const reason = `{.status.conditions[-1:].reason}`
	c.Await("horizontalpodautoscalers/busy", "{.status.currentMetrics[0].resource.current.averageUtilization} "+reason, "250 TooManyReplicas")
	c.Await("horizontalpodautoscalers/unbounded", reason, "FailedGetResourceMetric")
	c.Await("horizontalpodautoscalers/missing", reason, "FailedGetScale")
}

func TestTheQuickProfileNeitherScalesNorShowsItself(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{})
	c.Create(usingCPU("busy", "cpu: 100m"), autoscalerOf("busy"))
	c.Expect("horizontalpodautoscalers/busy", "{.status.conditions}", "")
	if got := controlPlane(t, c); got != "" {
		t.Errorf("kube-system has %s", got)
	}
	_, err := c.Client.Discovery().ServerResourcesForGroupVersion("metrics.k8s.io/v1beta1")
	errorWith(t, err, "could not find")
}

// controlPlane lists the Pods of kube-system, with a ! after each that is not ready and a + for each restart.
func controlPlane(t *testing.T, c *clustertest.Cluster) string {
	pods, err := c.Client.CoreV1().Pods(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{})
	noError(t, err)
	var words []string
	for _, pod := range pods.Items {
		word := pod.Name
		if !podstate.Ready(&pod) {
			word += "!"
		}
		for _, container := range pod.Status.ContainerStatuses {
			word += strings.Repeat("+", int(container.RestartCount))
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestMirrorPodsShowTheControlPlane(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Profile: sim.Realistic, APIServers: 2, Controllers: []string{"scheduler"}})
	await := func(want string) {
		t.Helper()
		simtest.WaitFor(t, want, func(context.Context) (string, error) { return controlPlane(t, c), nil })
	}
	await("etcd-1 kube-apiserver-1 kube-apiserver-2 kube-scheduler-1 kube-scheduler-2")

	noError(t, c.KillAPIServer("apiserver-2"))
	_, err := c.FreezeManager(t.Context(), "manager-1")
	noError(t, err)
	await("etcd-1 kube-apiserver-1 kube-apiserver-2! kube-scheduler-1! kube-scheduler-2")

	noError(t, c.StartAPIServer(t.Context(), "apiserver-2"))
	pods := c.Client.CoreV1().Pods(metav1.NamespaceSystem)
	noError(t, pods.Delete(t.Context(), "etcd-1", *metav1.NewDeleteOptions(0)))
	await("etcd-1 kube-apiserver-1 kube-apiserver-2+ kube-scheduler-1! kube-scheduler-2")

	used, err := c.Client.RESTClient().Get().AbsPath("/apis/metrics.k8s.io/v1beta1/namespaces/kube-system/pods/etcd-1").DoRaw(t.Context())
	if err != nil || !strings.Contains(string(used), `"name":"etcd","usage":{"cpu":`) {
		t.Errorf("the use of etcd-1 is %s, %v", used, err)
	}
}

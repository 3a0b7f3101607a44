package reconcile_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

// A trial prepares for work on some Pods, in the namespace "large", and returns the work.
type trial func(c *clustertest.Cluster, pods int) (work func())

var trials = []struct {
	name string
	trial
}{
	{"quota", func(c *clustertest.Cluster, pods int) func() {
		c.Create(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: all, namespace: large}, spec: {hard: {pods: 100k}}}`)
		c.AwaitSettled()
		return func() { deployIn(c, 1, pods, "") }
	}},
	{"parked", func(c *clustertest.Cluster, pods int) func() {
		deployIn(c, 1, pods, "")
		createIn(c, "parked", pods, "nodeSelector: {disk: none}")
		c.AwaitSettled()
		return func() { deleteDeployment(c, "web-0", metav1.DeletePropagationForeground) }
	}},
	{"spread", func(c *clustertest.Cluster, pods int) func() {
		return func() {
			deployIn(c, 1, pods, `topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname,
				whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web-0}}}]`)
		}
	}},
	{"affinity", func(c *clustertest.Cluster, pods int) func() {
		return func() {
			deployIn(c, pods/10, 10, `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
				{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {}}, matchLabelKeys: [app]}]}}`)
		}
	}},
	{"budgets", func(c *clustertest.Cluster, pods int) func() {
		const budget = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s, namespace: large}, spec: {maxUnavailable: 1, selector: {%s}}}`
		c.Create(fmt.Sprintf(budget, "all", ""))
		for n := range pods / 10 {
			c.Create(fmt.Sprintf(budget, fmt.Sprint("web-", n), fmt.Sprintf("matchLabels: {app: web-%d}", n)))
		}
		return func() { deployIn(c, pods/10, 10, "") }
	}},
	{"dependents", func(c *clustertest.Cluster, pods int) func() {
		deployIn(c, 1, pods, "")
		return func() { deleteDeployment(c, "web-0", metav1.DeletePropagationForeground) }
	}},
	{"owners", func(c *clustertest.Cluster, pods int) func() {
		deployIn(c, pods/10, 10, "")
		return func() {
			deployments := c.Client.AppsV1().Deployments("large")
			c.Must(deployments.DeleteCollection(c.T.Context(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}, metav1.ListOptions{}))
			for n := range pods / 10 {
				awaitGone(c, func(ctx context.Context) error {
					return failure(deployments.Get(ctx, fmt.Sprint("web-", n), metav1.GetOptions{}))
				})
			}
		}
	}},
	{"namespace", func(c *clustertest.Cluster, pods int) func() {
		deployIn(c, pods/10, 10, "")
		return func() {
			namespaces := c.Client.CoreV1().Namespaces()
			c.Must(namespaces.Delete(c.T.Context(), "large", metav1.DeleteOptions{}))
			awaitGone(c, func(ctx context.Context) error { return failure(namespaces.Get(ctx, "large", metav1.GetOptions{})) })
		}
	}},
}

// BenchmarkGrowth does, on 100 nodes, the work that could take quadratic time. For ten times the Pods,
// neither the time nor the heap should be more than twelve times as much.
func BenchmarkGrowth(b *testing.B) {
	for _, members := range []int{3, 1} {
		for _, t := range trials {
			for _, pods := range []int{400, 4000} {
				b.Run(fmt.Sprintf("members=%d/%s/pods=%d", members, t.name, pods), func(b *testing.B) { t.measure(b, members, pods) })
			}
		}
	}
}

func (prepare trial) measure(b *testing.B, members, pods int) {
	var grown int64
	for range b.N {
		b.StopTimer()
		c := clustertest.New(b, sim.Config{Members: members, Nodes: 100})
		c.Create(largeNamespace)
		c.AwaitSettled()
		grown -= liveHeap()
		work := prepare(c, pods)
		b.StartTimer()
		work()
		b.StopTimer()
		grown += liveHeap()
		c.Must(c.Close())
	}
	b.ReportMetric(float64(grown>>20)/float64(b.N), "MiB")
}

// createIn makes a Deployment whose Pods have some more fields in their spec.
func createIn(c *clustertest.Cluster, name string, replicas int, podSpec string) {
	var d appsv1.Deployment
	var more corev1.PodSpec
	c.Must(yaml.Unmarshal([]byte(workload("Deployment", name, fmt.Sprint("replicas: ", replicas))), &d))
	c.Must(yaml.Unmarshal([]byte("{"+podSpec+"}"), &more))
	more.Containers = d.Spec.Template.Spec.Containers
	d.Spec.Template.Spec = more
	c.Must(failure(c.Client.AppsV1().Deployments("large").Create(c.T.Context(), &d, metav1.CreateOptions{})))
}

func deleteDeployment(c *clustertest.Cluster, name string, policy metav1.DeletionPropagation) {
	deployments := c.Client.AppsV1().Deployments("large")
	c.Must(deployments.Delete(c.T.Context(), name, metav1.DeleteOptions{PropagationPolicy: &policy}))
	awaitGone(c, func(ctx context.Context) error { return failure(deployments.Get(ctx, name, metav1.GetOptions{})) })
}

func awaitGone(c *clustertest.Cluster, get func(context.Context) error) {
	c.Must(wait.PollUntilContextTimeout(c.T.Context(), 10*time.Millisecond, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		return apierrors.IsNotFound(get(ctx)), nil
	}))
}

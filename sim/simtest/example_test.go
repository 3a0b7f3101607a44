package simtest_test

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// t stands for the argument of a test. An example has none, so these are compiled and not run.
var t *testing.T

func Example() {
	cluster := simtest.New(t, sim.Config{})
	simtest.Load(t, cluster, "testdata/web.yaml")
	simtest.Settle(t, cluster)

	pods, err := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{})
	if err != nil || len(pods.Items) != 3 {
		t.Fatalf("got %d Pods and error %v, want 3", len(pods.Items), err)
	}
}

// The ReplicaSet controller gets there in the end, although its first two creates fail.
func ExampleInject() {
	cluster := simtest.New(t, sim.Config{})
	simtest.Inject(t, cluster, sim.Fault{Match: sim.Match{Verb: "create", Resource: "pods"}, Status: 500, Times: 2})
	simtest.Load(t, cluster, "testdata/web.yaml")

	deployments := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).AppsV1().Deployments("default")
	simtest.WaitFor(t, 3, func(ctx context.Context) (int32, error) {
		web, err := deployments.Get(ctx, "web", metav1.GetOptions{})
		return web.Status.ReadyReplicas, err
	})
}

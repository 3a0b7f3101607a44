package sim_test

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/sim"
)

func Example() {
	ctx := context.Background()
	cluster, err := sim.Start(ctx, sim.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	nodes, err := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	fmt.Println(len(nodes.Items), err)
	// Output: 3 <nil>
}

func ExampleCluster_Apply() {
	ctx := context.Background()
	cluster, err := sim.Start(ctx, sim.Config{Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	for _, colour := range []string{"red", "red", "blue"} {
		fmt.Println(cluster.Apply(ctx, `
apiVersion: v1
kind: ConfigMap
metadata: {name: paint}
data: {colour: `+colour+`}`))
	}
	// Output:
	// [created] <nil>
	// [unchanged] <nil>
	// [configured] <nil>
}

// An error from a write does not mean that nothing was written.
func ExampleCluster_Inject() {
	ctx := context.Background()
	cluster, err := sim.Start(ctx, sim.Config{Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	mine := sim.Match{User: "admin", Resource: "secrets"}
	if _, err := cluster.Inject(sim.Fault{Match: mine, AfterCommit: true, Times: 1}); err != nil {
		fmt.Println(err)
	}
	secrets := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().Secrets("default")
	for range 2 {
		_, err := secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "key"}}, metav1.CreateOptions{})
		fmt.Println(err)
	}
	for _, request := range cluster.Requests(mine) {
		fmt.Println(request)
	}
	// Output:
	// fault 1 answered this request with 504 Gateway Timeout
	// secrets "key" already exists
	// admin create secrets default/key: 504 (fault)
	// admin create secrets default/key: 409
}

func ExampleCluster_UserConfig() {
	ctx := context.Background()
	cluster, err := sim.Start(ctx, sim.Config{Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	if alice, err := cluster.UserConfig("alice"); err == nil {
		_, err = kubernetes.NewForConfigOrDie(alice).CoreV1().Pods("default").List(ctx, metav1.ListOptions{})
		fmt.Println(err)
	}
	// Output: pods is forbidden: User "alice" cannot list resource "pods" in API group "" in the namespace "default"
}

package specimens

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/reconcile"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestExploreFindsNothingInOurOwnControllers(t *testing.T) {
	if !*all {
		t.Skip("it takes minutes: give -all")
	}
	const apps = "apiVersion: apps/v1, metadata: {name: web}"
	spec := func(more, image string) string {
		return ", spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, " +
			"spec: {containers: [{name: app, image: " + image + "}]}}, " + more + "}}"
	}
	for _, workload := range []struct {
		resource    string
		controllers []string
		states      []string
	}{
		{"deployments", []string{"deployment", "replicaset"}, []string{
			"{kind: Deployment, " + apps + spec("replicas: 1", "old"), "{kind: Deployment, " + apps + spec("replicas: 2", "new")}},
		{"statefulsets", []string{"statefulset"}, []string{
			"{kind: StatefulSet, " + apps + spec("replicas: 2", "old"), "{kind: StatefulSet, " + apps + spec("replicas: 1", "new")}},
		{"daemonsets", []string{"daemonset"}, []string{
			"{kind: DaemonSet, " + apps + spec("", "old"), "{kind: DaemonSet, " + apps + spec("", "new")}},
		{"", []string{"job"}, []string{
			"{kind: Job, apiVersion: batch/v1, metadata: {name: work}, spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}"}},
	} {
		t.Run(workload.controllers[0], func(t *testing.T) {
			var steps []simtest.Step
			for _, state := range workload.states {
				steps = append(steps, func(ctx context.Context, c *sim.Cluster) error {
					_, err := c.Apply(ctx, state)
					return err
				})
			}
			if workload.resource != "" {
				steps = append(steps, func(ctx context.Context, c *sim.Cluster) error {
					resource := schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: workload.resource}
					return dynamic.NewForConfigOrDie(c.RESTConfig()).Resource(resource).Namespace("default").Delete(ctx, "web", metav1.DeleteOptions{})
				})
			}
			simtest.Explore(t, simtest.Exploration{
				Steps: steps, Patience: 5 * time.Second,
				Cluster: sim.Config{Nodes: 1, Controllers: []string{"scheduler"}}, // It has a Lease of its own.
				Controller: func(ctx context.Context, config *rest.Config) error {
					return reconcile.Run(ctx, reconcile.Config{
						Controllers: append([]string{"garbage-collector"}, workload.controllers...),
						Client:      func(string) *rest.Config { return rest.CopyConfig(config) },
					})
				},
			})
		})
	}
}

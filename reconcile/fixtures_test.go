package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	manager = "system:kube-controller-manager"
	account = "system:serviceaccount:kube-system:"

	names  = clustertest.AnyOrder + "{.items[*].metadata.name}"
	images = clustertest.AnyOrder + "{.items[*].spec.containers[0].image}"
)

// running starts a parallel test's cluster, with all controllers unless some are named.
func running(t *testing.T, controllers ...string) *clustertest.Cluster {
	t.Helper()
	t.Parallel()
	return clustertest.New(t, sim.Config{Controllers: controllers, LeaseDuration: time.Minute})
}

// workload returns the manifest of an apps/v1 kind, whose Pods have the label app=NAME and the image v1.
func workload(kind, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[2]s}},
		template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: v1}]}}, %s}}`, kind, name, spec)
}

// version returns the patch that gives a workload an image, and a way to fail if any.
func version(image, fail string) string {
	return fmt.Sprintf(`spec: {template: {metadata: {annotations: {minikube-api/fail: %s}}, spec: {containers: [{name: main, image: %s}]}}}`, fail, image)
}

func condition(kind string) string {
	return fmt.Sprintf(`{range .status.conditions[?(@.type=="%s")]}{.status}:{.reason}{end}`, kind)
}

// freezeCache makes the controller manager's cache of a resource stale, until the fault is removed.
func freezeCache(c *clustertest.Cluster, resource string) *sim.ActiveFault {
	return simtest.Inject(c.T, c.Cluster, sim.Fault{Match: sim.Match{Resource: resource, User: manager}, Watch: sim.HoldWatch})
}

// written returns the names in the requests of a verb that a controller has made, in order.
func written(c *clustertest.Cluster, controller, verb, resource string) (targets []string) {
	for _, request := range c.Requests(sim.Match{User: account + controller, Verb: verb, Resource: resource}) {
		targets = append(targets, request.Name)
	}
	return targets
}

// failure keeps only the error of a call.
func failure(_ any, err error) error { return err }

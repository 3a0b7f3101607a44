package reconcile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestEndpointsFollowSelectorAndReadiness(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: 1, Controllers: []string{"endpointslice", "endpoints"}})
	pod := func(name, port string) string {
		return clustertest.Pod(name, "labels: {app: web}, annotations: {minikube-api/stop-delay: forever}", "nodeName: node-1",
			"ports: [{name: http, containerPort: "+port+"}]")
	}
	expect := func(slices, endpoints string) {
		t.Helper()
		c.Expect("endpointslices?kubernetes.io/service-name=web",
			"{range .items[*].endpoints[*]}{.targetRef.name}:{.conditions.ready},{.conditions.serving},{.conditions.terminating} {end}", slices)
		c.Expect("endpoints/web", "{.subsets[*].addresses[*].targetRef.name}/{.subsets[*].notReadyAddresses[*].targetRef.name}", endpoints)
	}
	c.Create(clustertest.Object("v1", "Service", "web", "spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}"))
	expect("", "/")
	c.Create(pod("a", "8080"), pod("b", "8080"), pod("c", "8080"))
	expect("a:true,true,false b:true,true,false c:true,true,false", "a b c/")

	c.Patch("pods/a", "metadata: {annotations: {minikube-api/fail: readiness}}")
	c.Delete("pods/b")
	c.Patch("pods/c", "metadata: {labels: {app: other}}")
	expect("a:false,false,false b:false,true,true", "/a")
	c.Patch("services/web", "spec: {publishNotReadyAddresses: true}")
	expect("a:true,false,false b:true,true,true", "a b/")

	c.Create(pod("d", "9090"))
	c.Expect("endpoints/web", "{.subsets[*].ports[*].port}", "8080 9090")
	ports := strings.Fields(c.Get("endpointslices?kubernetes.io/service-name=web", "{.items[*].ports[*].port}"))
	if slices.Sort(ports); !slices.Equal(ports, []string{"8080", "9090"}) {
		t.Errorf("the slices have the ports %v", ports)
	}
	c.Delete("services/web")
	c.Expect("endpoints?endpoints.kubernetes.io/managed-by", "{.items[*].metadata.name}", "")
}

func TestOnePodsChangeRewritesOneSlice(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Controllers: []string{"endpointslice", "deployment", "replicaset", "scheduler"}})
	c.Create(clustertest.Service("web"), clustertest.Deployment("web", 130, ""))
	c.Expect("deployments/web", "{.status.readyReplicas}", "130")
	const ours = "endpointslices?kubernetes.io/service-name=web"
	var sizes []int
	for line := range strings.Lines(c.Get(ours, `{range .items[*]}{.endpoints[*].targetRef.name}{"\n"}{end}`)) {
		sizes = append(sizes, len(strings.Fields(line)))
	}
	slices.Sort(sizes)
	if diff := cmp.Diff([]int{30, 100}, sizes); diff != "" {
		t.Fatal(diff)
	}

	before := strings.Fields(c.Get(ours, "{.items[*].metadata.resourceVersion}"))
	c.Patch("pods/"+c.Get(ours, "{.items[0].endpoints[0].targetRef.name}"), "metadata: {annotations: {minikube-api/fail: readiness}}")
	c.Expect(ours, "{.items[0].endpoints[0].conditions.ready} {.items[1].metadata.resourceVersion}", "false "+before[1])
}

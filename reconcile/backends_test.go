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

const webSlices = "endpointslices?kubernetes.io/service-name=web"

func TestEndpointsWrittenByHandAreMirrored(t *testing.T) {
	c := running(t, "endpointslice-mirroring", "endpoints")
	const mirror = clustertest.AnyOrder + "{range .items[*]}{.addressType}:{.ports[*].port} {range .endpoints[*]}{.addresses[0]}={.conditions.ready} {end}{end}"
	c.Create(clustertest.Object("v1", "Endpoints", "web",
		"subsets: [{addresses: [{ip: 192.0.2.1}, {ip: '2001:db8::1'}], notReadyAddresses: [{ip: 192.0.2.2}], ports: [{port: 80}]}]"))
	c.Expect(webSlices, names, "")
	c.Create(clustertest.Object("v1", "Service", "web", "spec: {ports: [{port: 80}]}"))
	c.Expect(webSlices, mirror, "IPv4:80 192.0.2.1=true 192.0.2.2=false IPv6:80 2001:db8::1=true")
	c.Patch("endpoints/web", "subsets: [{addresses: [{ip: 192.0.2.2}], ports: [{port: 81}]}]")
	c.Expect(webSlices, mirror, "IPv4:81 192.0.2.2=true")
	c.Patch("endpoints/web", "metadata: {labels: {endpointslice.kubernetes.io/skip-mirror: 'true'}}")
	c.Expect(webSlices, names, "")
	c.Delete("services/web")
	c.Expect("endpoints/web", "", clustertest.Gone)
}

func TestHintsKeepTrafficClose(t *testing.T) {
	c := running(t, "endpointslice")
	c.Create(clustertest.Service("web"))
	c.AwaitSettled()
	for node, zone := range map[string]string{"node-1": "a", "node-2": "b", "node-3": "b"} {
		c.Patch("nodes/"+node, "metadata: {labels: {topology.kubernetes.io/zone: "+zone+"}}")
	}
	pod := func(name, node string) string {
		return clustertest.Pod(name, "labels: {app: web}", "nodeName: "+node, "")
	}
	const hints = clustertest.AnyOrder + "{range .items[*].endpoints[*]}{.zone}>{.hints.forZones[*].name}{.hints.forNodes[*].name} {end}"
	c.Create(pod("first", "node-1"), pod("second", "node-2"))
	c.Expect(webSlices, hints, "a> b>")
	c.Patch("services/web", "spec: {trafficDistribution: PreferClose}")
	c.Expect(webSlices, hints, "a>a b>b")
	c.Patch("services/web", "spec: {trafficDistribution: PreferSameNode}")
	c.Expect(webSlices, hints, "a>anode-1 b>bnode-2")

	// Zone b has two thirds of the processors, which two endpoints cannot be divided by, and three can.
	c.Patch("services/web", "metadata: {annotations: {service.kubernetes.io/topology-mode: Auto}}")
	c.Expect(webSlices, hints, "a> b>")
	c.Create(pod("third", "node-1"))
	c.Expect(webSlices, hints, "a>a a>b b>b")
}

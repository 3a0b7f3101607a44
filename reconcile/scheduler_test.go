package reconcile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// placement is a Pod's node, or why it has none.
const placement = `{.spec.nodeName}{.status.conditions[?(@.reason=="Unschedulable")].message}`

// expectPlacement overlooks what the message goes on to say about preemption.
func expectPlacement(c *clustertest.Cluster, pod, want string) {
	c.T.Helper()
	c.AwaitSettled()
	if got, _, _ := strings.Cut(c.Get("pods/"+pod, placement), " preemption: "); got != want {
		c.T.Errorf("the Pod %s:\n got %q\nwant %q", pod, got, want)
	}
}

func withScheduler(t *testing.T) *clustertest.Cluster {
	t.Parallel()
	return clustertest.New(t, sim.Config{Controllers: []string{"scheduler", "deployment", "replicaset"}})
}

func podTerm(kind, app string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: %s}}, topologyKey: zone}]}}",
		kind, app)
}

func TestTheSchedulersFilters(t *testing.T) {
	c := withScheduler(t)
	c.Patch("nodes/node-1", "spec: {unschedulable: true}")
	c.Patch("nodes/node-2", "{metadata: {labels: {zone: a}}, spec: {taints: [{key: gpu, value: only, effect: NoSchedule}]}}")
	c.Patch("nodes/node-3", "metadata: {labels: {zone: b}}")
	c.Create(clustertest.Pod("db", "labels: {app: db}", "nodeName: node-3, "+podTerm("podAntiAffinity", "noisy"),
		"ports: [{containerPort: 80, hostPort: 80}], resources: {requests: {cpu: 6}}"))
	c.Expect("pods/db", placement, "node-3")

	const anywhere = "tolerations: [{operator: Exists}], "
	blocked := func(third ...string) string {
		reasons := append([]string{"1 node(s) had untolerated taint {gpu: only}", "1 node(s) were unschedulable"}, third...)
		slices.Sort(reasons)
		return "0/3 nodes are available: " + strings.Join(reasons, ", ") + "."
	}
	for _, test := range []struct{ name, metadata, spec, container, want string }{
		{"plain", "", "", "", "node-3"},
		{"large", "", "", "resources: {requests: {cpu: 3, memory: 1Ti}}", blocked("1 Insufficient cpu", "1 Insufficient memory")},
		{"device", "", "", "resources: {limits: {example.com/gpu: 1}}", blocked("1 Insufficient example.com/gpu")},
		{"selective", "", "nodeSelector: {zone: a}", "", blocked("1 node(s) didn't match Pod's node affinity/selector")},
		{"tolerant", "", "nodeSelector: {zone: a}, tolerations: [{key: gpu, value: only}]", "", "node-2"},
		{"affine", "", anywhere + "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: DoesNotExist}]}]}}}", "", "node-1"},
		{"fond", "", anywhere + "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: " +
			"[{weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [b]}]}}]}}", "", "node-3"},
		{"port", "", "", "ports: [{containerPort: 80, hostPort: 80}]", blocked("1 node(s) didn't have free ports for the requested pod ports")},
		{"near", "", anywhere + podTerm("podAffinity", "db"), "", "node-3"},
		{"lonely", "", podTerm("podAffinity", "cache"), "", blocked("1 node(s) didn't match pod affinity rules")},
		{"apart", "", podTerm("podAntiAffinity", "db"), "", blocked("1 node(s) didn't match pod anti-affinity rules")},
		{"noisy", "labels: {app: noisy}", "", "", blocked("1 node(s) didn't satisfy existing pods anti-affinity rules")},
		{"claim", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", "", `0/3 nodes are available: persistentvolumeclaim "data" not found.`},
		{"dynamic", "", "resourceClaims: [{name: gpu, resourceClaimName: gpu}]", "", "0/3 nodes are available: minikube-api does not simulate the allocation of ResourceClaims."},
		{"foreign", "", "schedulerName: other", "", ""},
		{"gated", "", "schedulingGates: [{name: example.com/wait}]", "", ""},
	} {
		c.Create(clustertest.Pod(test.name, test.metadata, test.spec, test.container))
		expectPlacement(c, test.name, test.want)
	}
	c.Await("events", `{.items[?(@.involvedObject.name=="claim")].reason}`, "FailedScheduling")

	// Each obstacle's removal is noticed.
	c.Patch("pods/gated", "spec: {schedulingGates: null}")
	c.Await("pods/gated", placement, "node-3")
	c.Create(clustertest.Pod("cache", "labels: {app: cache}", "", ""))
	c.Await("pods/lonely", placement, "node-3")
	c.Delete("pods/db")
	c.Await("pods/port", placement, "node-3")
	c.Patch("nodes/node-2", "spec: {taints: null}")
	c.Await("pods/selective", placement, "node-2")
}

func expectPlaces(t *testing.T, c *clustertest.Cluster, app, want string) {
	t.Helper()
	c.Expect("deployments/"+app, "{.metadata.name}", app)
	nodes := strings.Fields(c.Get("pods?app="+app, "{.items[*].spec.nodeName}"))
	slices.Sort(nodes)
	if got := strings.ReplaceAll(strings.Join(nodes, ""), "node-", ""); got != want {
		t.Errorf("%s is on the nodes %s, want %s", app, got, want)
	}
}

func TestReplicasAreSpread(t *testing.T) {
	c := withScheduler(t)
	c.Create(clustertest.Deployment("crowd", 5, "nodeName: node-1"), clustertest.Deployment("web", 6, ""))
	expectPlaces(t, c, "web", "112233")

	c.Patch("nodes/node-1", "metadata: {labels: {zone: a}}")
	c.Patch("nodes/node-2", "metadata: {labels: {zone: a}}")
	c.Patch("nodes/node-3", "metadata: {labels: {zone: b}}")
	c.Expect("nodes/node-3", "{.metadata.labels.zone}", "b")
	c.Create(clustertest.Deployment("zonal", 8,
		"topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: zonal}}}]"))
	expectPlaces(t, c, "zonal", "22223333") // Within a zone they go to the emptier node.
}

func TestABurstNeverOverfillsANode(t *testing.T) {
	c := withScheduler(t)
	simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{Resource: "pods/binding"}, AfterCommit: true, Times: 2})
	simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{Resource: "pods/binding"}, Status: 500, Times: 2})
	c.Create(strings.Replace(clustertest.Deployment("web", 20, ""), "name: main,", "name: main, resources: {requests: {cpu: 3}},", 1))
	expectPlaces(t, c, "web", "112233")
}

func TestAllWhoWaitInALineGetTheirTurn(t *testing.T) {
	c := withScheduler(t)
	c.Create(strings.Replace(clustertest.Deployment("web", 12, "nodeSelector: {disk: ssd}"), "name: main,", "name: main, resources: {requests: {cpu: 2}},", 1))
	expectPlaces(t, c, "web", "")
	c.Patch("nodes/node-1", "metadata: {labels: {disk: ssd}}")
	expectPlaces(t, c, "web", "1111")
	if told := strings.Count(c.Get("pods", "{.items[*].status.conditions[*].message}"), "1 Insufficient cpu"); told != 8 {
		t.Errorf("%d Pods were told the new reason, want 8", told)
	}
	c.Patch("nodes/node-2", "metadata: {labels: {disk: ssd}}")
	expectPlaces(t, c, "web", "11112222")
}

func TestSpreadingCountsOnlyTheNodesThatItIsToldTo(t *testing.T) {
	c := withScheduler(t)
	c.Patch("nodes/node-3", "spec: {taints: [{key: away, effect: NoSchedule}]}")
	c.AwaitSettled()
	const onlyFirst = "nodeSelector: {kubernetes.io/hostname: node-1}, "
	for _, test := range []struct{ app, spec, constraint, want string }{
		{"capped", "", "", "12"},
		{"taints", "", "nodeTaintsPolicy: Honor", "1122"},
		{"few", "", "nodeTaintsPolicy: Honor, minDomains: 3", "12"},
		{"selective", onlyFirst, "", "1111"},
		{"regardless", onlyFirst, "nodeAffinityPolicy: Ignore", "1"},
	} {
		c.Create(clustertest.Deployment(test.app, 4, fmt.Sprintf("%stopologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, "+
			"whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}, %s}]", test.spec, test.app, test.constraint)))
		expectPlaces(t, c, test.app, test.want)
	}
}

func TestPreferencesAreWeighed(t *testing.T) {
	c := withScheduler(t)
	prefer := func(kind, app string) string {
		return fmt.Sprintf("affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 10, podAffinityTerm: "+
			"{labelSelector: {matchLabels: {app: %s}}, topologyKey: kubernetes.io/hostname}}]}}", kind, app)
	}
	c.Create(
		clustertest.Pod("db", "labels: {app: db}", "nodeName: node-1, "+prefer("podAffinity", "invited"), "resources: {requests: {cpu: 4}}"),
		clustertest.Pod("cache", "labels: {app: cache, tier: back}", "nodeName: node-2", "resources: {requests: {cpu: 2}}"),
		clustertest.Pod("idle", "labels: {app: idle, tier: back}", "nodeName: node-3", ""))
	c.AwaitSettled()
	for _, test := range []struct{ name, spec, want string }{
		{"plain", "", "node-3"},
		{"near", prefer("podAffinity", "db"), "node-1"},
		{"apart", prefer("podAntiAffinity", "idle"), "node-2"},
		{"invited", "", "node-1"},
		{"spread", "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, " +
			"labelSelector: {matchLabels: {tier: back}}}]", "node-1"},
	} {
		c.Create(clustertest.Pod(test.name, "labels: {app: "+test.name+"}", test.spec, ""))
		expectPlacement(c, test.name, test.want)
	}
}

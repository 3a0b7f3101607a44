package dashboard_test

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// bare is a cluster in which nothing happens by itself.
var bare = sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{}}

func TestPodsOutliveTheQuorumAndAPendingChangeConverges(t *testing.T) {
	// The nodes are given time, so that they are not taken for dead when the quorum returns.
	p := open(t, sim.Config{NodeGracePeriod: time.Minute}, "")
	p.click("Create one")
	p.count(".pod.ready", 3)
	p.see(".statement", "3 of 3 members in touch")
	p.see(".lease", "manager-")
	p.click("Send requests")
	p.count(".pod [title='requests answered']", 3)

	p.click("Kill etcd-1")
	p.see(".command", "minikube-api member kill etcd-1✓")
	p.click("Kill etcd-2")
	p.see(".statement", "Quorum lost")
	p.see(".statement", "3 Pods still run")
	p.click("Scale web up")
	p.see(".pending", "Pending: scale to 4")
	p.see(".outcome", "asked for")
	p.reload()
	p.see(".pending", "Pending: scale to 4")
	p.see(".desired", "frozen at revision")
	p.see(".tally", "3 wanted3 reported ready3 really ready")
	p.click("Stop requests")
	p.count(".pod [title='requests answered']", 0)
	p.click("Send requests")
	p.count(".pod [title='requests answered']", 3)

	p.click("Heal all")
	p.see(".statement", "3 of 3 members in touch")
	p.see(".tally", "4 wanted4 reported ready4 really ready")
	p.count(".pending", 0)

	p.click("Stop node-1")
	p.see(".node.off .pod.missing", "missing; etcd: Running")
	p.click("Kill manager-2")
	p.see(".plane", "✕ dead")

	p.click("Charts")
	p.count(".chart", 4)
	p.see(".turns", "kill etcd-2")
	p.click("Timeline")
	// The repair comes before its elections, of which there may be several: a Lease can have run out meanwhile.
	await(p, `[...new Set([...document.querySelectorAll(".history :is(.election, .repair)")].map((e) => e.classList[0]))].join()`, "election,fault")
	p.see(".history .fault", "kill etcd-2")
	p.do(chromedp.SendKeys(chromedp.CSS(".history input[type=search]"), "admin create"))
	p.count(".history .request", 2)
	p.click("admin create deployments default/web")
	p.see(".chain", "sees ADDED /registry/deployments/default/web")
	p.see(".chain", "replicaset-controller create pods")
	p.see(".chain", "kubelet reconciles")
}

func TestAPartitionByKeyboard(t *testing.T) {
	p := open(t, sim.Config{Nodes: sim.None, Controllers: []string{}}, "")
	p.press("etcd-3, ", " ")
	p.press("Partition", kb.Enter)
	p.see(".command", "minikube-api member partition etcd-3✓")
	p.count(".wire.cut", 2)
	p.see(".statement", "2 of 3 members in touch")
	p.press("Heal all", kb.Enter)
	p.count(".wire.cut", 0)
	p.press("Delay etcd-2", kb.Enter)
	p.see(".ring", "+200 ms")
	p.press("Pause etcd-1", kb.Enter)
	await(p, `document.activeElement.getAttribute("aria-label")`, "Resume etcd-1")
}

func TestManyNodesAreTilesThatOpen(t *testing.T) {
	p := open(t, sim.Config{Members: 1, Nodes: 7, Controllers: []string{}}, "")
	simtest.Apply(t, p.Cluster, `{apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: {nodeName: node-5, containers: [{name: c, image: nginx}]}}`)
	p.count("button.node", 7)
	p.press("node-5, 1 ready", kb.Enter)
	p.see(".pod.ready", "solo")
	p.do(chromedp.KeyEvent(kb.Enter))
	await(p, `document.activeElement.getAttribute("aria-label")`, "node-5, 1 ready")
}

func TestEveryWorkloadIsShownAsItIs(t *testing.T) {
	p := open(t, sim.Config{Members: 1, Nodes: 2, Profile: sim.Realistic}, "")
	simtest.Apply(t, p.Cluster, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.com}
spec:
  group: example.com
  names: {plural: stores, kind: Store}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: example.com/v1, kind: Store, metadata: {name: shop}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a-database-with-a-rather-long-name}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {nodeName: node-1, containers: [{name: c, image: busybox, command: [sh, -c, "echo '<b>open</b>'; sleep 3600"]}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: stuck}, spec: {nodeName: node-2, containers: [{name: c, image: nginx, envFrom: [{secretRef: {name: absent}}]}]}}`)
	p.see(".workload", "Storeshop")
	p.see(".pod.failing", "CreateContainerConfigError")
	p.see(".actual .badge", "1 Pod running")
	p.fits(1280, 720)

	await(p, `[1, 2, 3].map(() => `+labelled("name up")+`.click()).length`, 3)
	p.see(".tally", "4 wanted4 reported ready4 really ready")
	p.typeIn(".actual input", "node-2 ")
	p.reload()
	p.count(".pod", 1)
	p.see(".pod", "stuck")
	p.click("stuck")
	p.see(".pod-story", `secret "absent" not found`)
	p.do(chromedp.Navigate(p.Server.PageURL() + "#pod=default/a-database-with-a-rather-long-name-0"))
	p.see(".pod-story pre", "<b>open</b>")
}

func TestAFrozenManagerOnlyBelievesThatItLeads(t *testing.T) {
	p := open(t, sim.Config{Members: 1, Nodes: sim.None, LeaseDuration: 2 * time.Second}, "")
	p.see(".plane", "holds both Leases")
	if _, err := p.Cluster.FreezeManager(t.Context(), "leader"); err != nil {
		t.Fatal(err)
	}
	p.see(".plane", "✕ frozen; only believes it leads")
	p.see(".plane", "holds both Leases")
}

func TestWhatHasNotLoadedIsNotCalledAbsent(t *testing.T) {
	p := newPage(t)
	p.Host = start(t, sim.Config{Members: 1, Nodes: 1})
	if _, err := p.Cluster.KillMember(t.Context(), "all"); err != nil {
		t.Fatal(err)
	}
	p.do(chromedp.Navigate(p.Server.PageURL()))
	p.see(".desired", "loading…")
	await(p, `/no Node|No workload|standby/.exec(document.body.textContent)?.[0] ?? ""`, "")
	p.click("/registry")
	p.see(".browser", "Loading…")
}

func TestAHangIsToldFromAnEnd(t *testing.T) {
	p := open(t, bare, "")
	p.see(".statement", "Quorum")
	await(p, `window.answer = fetch, window.held = [], window.fetch = (...request) => new Promise((go) => held.push(() => go(answer(...request)))), true`, true)
	p.see(".statement.bad", "No answer")
	p.count("main.gone", 1)
	await(p, `window.fetch = answer, held.forEach((go) => go()), true`, true)
	p.count("main.gone", 0)
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	p.see(".statement.calm", "The program has ended")
}

func TestRequestsGoOnWithNoPage(t *testing.T) {
	p := open(t, sim.Config{Members: 1, Nodes: 1}, "")
	p.click("Create one")
	p.count(".pod.ready", 3)
	p.click("Send requests")
	p.count(".service.flowing", 1)
	p.do(chromedp.Navigate("about:blank"))
	answered := func() int {
		return ask[struct{ Traffic struct{ Answered int } }](t, p.Host, "dashboard/overview", nil).Traffic.Answered
	}
	before := answered()
	simtest.WaitFor(t, true, func(context.Context) (bool, error) { return answered() >= before+10, nil })
}

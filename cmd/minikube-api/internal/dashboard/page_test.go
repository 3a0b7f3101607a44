package dashboard_test

import (
	"fmt"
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
	p.count(".pending", 0)

	p.click("Stop node-1")
	p.see(".node.off .pod.missing", "missing; etcd: Running")
	p.click("Kill manager-2")
	p.see(".plane", "✕ dead")

	p.click("Charts")
	p.count(".chart", 4)
	p.see(".turns", "kill etcd-2")
	p.click("Timeline")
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

func TestMarkupIsTextAndSecretsAreHidden(t *testing.T) {
	const markup = `<img src=x onerror=document.title=1><b>bold</b>`
	p := open(t, bare, "#tab=registry")
	for _, password := range []string{"YmVmb3Jl", "YWZ0ZXI="} {
		simtest.Apply(t, p.Cluster, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: login, annotations: {note: %q}}, data: {password: %q}}`,
			markup, password))
	}
	simtest.Apply(t, p.Cluster, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "<img src=x>"}}`)
	p.click("secrets")
	p.click("default/login")
	p.see(".value", "note: "+markup)
	p.see(".added", "password: (hidden, change 1)")
	p.see("details", ".data.password")
	await(p, `/YmVmb3Jl|YWZ0ZXI=/.test(document.body.textContent)`, false)
	p.click("Show values")
	p.see(".removed", "password: YmVmb3Jl")
	p.count("main img, pre b", 0)

	p.click("Timeline")
	p.see(".history", "roles default/<img src=x>")
	p.count("main img", 0)
	await(p, `document.title`, "minikube-api")
}

func TestTheTimelinePausesAndScrollsBack(t *testing.T) {
	p := open(t, bare, "#tab=timeline")
	note := func(i int) {
		simtest.Apply(t, p.Cluster, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: note-%03d}}`, i))
	}
	for i := range 102 {
		note(i)
	}
	p.see(".history", "note-101")
	p.click("Earlier")
	p.see(".history", "note-000")
	p.see(".history h2", "paused")
	note(102)
	p.click("note-000")
	p.see(".chain", "ADDED /registry/configmaps/default/note-000")
	await(p, `document.body.textContent.includes("note-102")`, false)
	p.click("Resume")
	p.see(".history", "note-102")
}

func TestTheLabStepsForwardAndBack(t *testing.T) {
	p := open(t, bare, "#tab=lab")
	p.click("Timeout n1")
	p.count(".tag.message", 2)
	for range 4 {
		p.click("Step")
	}
	p.see(".peer.leader", "n1")
	p.click("Back")
	p.see(".tick", "tick 3")
	p.see(".peer.candidate", "n1")
	p.click("Step")
	p.see(".command", "minikube-api raft --nodes 3 --seed 0 -e 'timeout n1; tick 4'")
	p.do(chromedp.SendKeys(chromedp.CSS(".toolbar input"), "crash n7"+kb.Enter))
	p.see(".command", `there is no node "n7"`)
	p.see(".peer.leader", "n1")
}

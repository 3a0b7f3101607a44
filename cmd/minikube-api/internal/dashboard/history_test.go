package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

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

func TestADeletedObjectKeepsItsHistory(t *testing.T) {
	p := open(t, bare, "#tab=registry")
	for _, end := range []string{"before", "after"} {
		simtest.Apply(t, p.Cluster, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: long}, data: {text: %s}}`, strings.Repeat("x", 9000)+end))
	}
	p.typeIn(".browser input", "default/long ")
	p.click("default/long")
	p.see(".added", "xafter")
	if err := kubernetes.NewForConfigOrDie(p.Cluster.RESTConfig()).CoreV1().ConfigMaps("default").Delete(t.Context(), "long", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	p.reload()
	p.count("[aria-label=Keys] li", 1)
	p.see("[aria-label=Keys]", "deleted at rev")
	p.see(".change", "deleted by admin")
	p.see(".removed", "xbefore")
}

func TestAChainGrowsWhileTheListIsPaused(t *testing.T) {
	p := open(t, sim.Config{Members: 1, Nodes: 1, LeaseDuration: 2 * time.Second}, "#tab=timeline")
	ask[any](t, p.Host, "manager/kill", "all")
	ask[any](t, p.Host, "dashboard/example", nil)
	revision := ask[trace.Chain](t, p.Host, "trace/follow", "deployments/web").Revision
	p.typeIn(".history input[type=search]", fmt.Sprintf("rev %d ", revision))
	p.count(".history .request", 1)
	p.click("admin create deployments")
	p.reload()
	p.count(".history .request", 1)
	p.see(".chain", "sees ADDED")
	p.click("Pause")
	ask[any](t, p.Host, "manager/start", "all")
	p.see(".growth", "Still growing")
	p.see(".chain", "kubelet reconciles")
}

func TestChartsMarkEveryFault(t *testing.T) {
	p := open(t, bare, "#tab=charts")
	for range 15 {
		ask[any](t, p.Host, "apiserver/freeze", "apiserver-1")
		ask[any](t, p.Host, "apiserver/resume", "apiserver-1")
	}
	p.count(".chart:first-child .turn:not(.election)", 30)
}

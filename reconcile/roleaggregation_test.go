package reconcile_test

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestAggregatedRolesFollowTheirParts(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"role-aggregation"}})
	const granted = `{.rules[?(@.apiGroups[0]=="example.com")].resources[*]}`
	c.Expect("clusterroles/admin", granted, "")
	if writes := c.Requests(sim.Match{Verb: "update", Resource: "clusterroles"}); len(writes) > 0 {
		t.Errorf("the default roles needed %v", writes)
	}

	c.Create(clustertest.Object("rbac.authorization.k8s.io/v1", "ClusterRole", "gadgets", "rules: [{apiGroups: [example.com], resources: [gadgets], verbs: [get]}]"))
	c.Patch("clusterroles/gadgets", "metadata: {labels: {rbac.authorization.k8s.io/aggregate-to-edit: 'true'}}")
	for role, want := range map[string]string{"view": "", "edit": "gadgets", "admin": "gadgets"} {
		c.Expect("clusterroles/"+role, granted, want)
	}
	c.Delete("clusterroles/gadgets")
	c.Expect("clusterroles/admin", granted, "")
}

package apifault

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

func TestMatch(t *testing.T) {
	object := audit.Request{User: "alice", Verb: "patch", Group: "apps", Resource: "deployments", Namespace: "shop", Name: "web"}
	status := object
	status.Subresource = "status"
	for _, c := range []struct {
		match          Match
		object, status bool
	}{
		{Match{}, true, true},
		{Match{Verb: "patch", Namespace: "shop", Name: "web", User: "alice"}, true, true},
		{Match{Resource: "deployments"}, true, false},
		{Match{Resource: "deployments.apps"}, true, false},
		{Match{Resource: "deployments/status"}, false, true},
		{Match{Resource: "deployments.apps/status"}, false, true},
		{Match{Resource: "deployments.example.com"}, false, false},
		{Match{Verb: "update"}, false, false},
		{Match{Namespace: "default"}, false, false},
		{Match{Name: "we"}, false, false},
		{Match{User: "bob"}, false, false},
	} {
		if onObject, onStatus := c.match.Selects(object), c.match.Selects(status); onObject != c.object || onStatus != c.status {
			t.Errorf("%v selects the object: %v, and its status: %v; want %v and %v", c.match, onObject, onStatus, c.object, c.status)
		}
	}
}

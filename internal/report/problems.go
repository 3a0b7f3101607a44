package report

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/audit"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// Unfired has a problem if a fault struck nothing: its test did not test what it meant to.
func Unfired(match apifault.Match, fired int) []string {
	if fired > 0 {
		return nil
	}
	return []string{"the fault never fired: no request matched " + terminal.Line(match.String())}
}

// MissingPermissions names each right for want of which a service account was refused.
func MissingPermissions(log *audit.Log, account types.NamespacedName) (problems []string) {
	user := serviceaccount.MakeUsername(account.Namespace, account.Name)
	for _, r := range log.Refusals() {
		var problem string
		// A quota or a webhook forbids too, and no role would help.
		switch {
		case r.User != user || r.Code != http.StatusForbidden:
			continue
		case strings.Contains(r.Message, fmt.Sprintf("User %q cannot %s resource", user, r.Verb)):
			resource := path.Join(r.Resource, r.Subresource)
			problem = fmt.Sprintf("the role of %s does not let it %s %s: add // +kubebuilder:rbac:groups=%q,resources=%s,verbs=%s",
				account, r.Verb, resource, r.Group, resource, r.Verb)
		case slices.ContainsFunc(wantOfRights, func(words string) bool { return strings.Contains(r.Message, words) }):
			problem = fmt.Sprintf("the role of %s lacks a permission: %s", account, oneLine(r.Message))
		default:
			continue
		}
		if problem = terminal.Line(problem); !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}

// wantOfRights is what the checks say that ask for more than the right to make the request itself.
var wantOfRights = []string{"is attempting to grant RBAC permissions", "cannot set blockOwnerDeletion", "cannot set an ownerRef", `" cannot create resource`}

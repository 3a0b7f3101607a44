package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// requestTimeout bounds every request but a watch or a log.
const requestTimeout = time.Minute

// resource serves every URL that names objects.
func (a *api) resource(w http.ResponseWriter, r *http.Request) error {
	info := infoOf(r)
	t, err := a.target(info)
	if err != nil {
		return err
	}
	if t.Kind.Deprecated != "" {
		warning.AddWarning(r.Context(), "", t.Kind.Deprecated)
	}
	switch {
	case slices.Contains(connections[t.Kind.GroupResource()], t.Subresource):
		return a.connect(w, r, t)
	case info.Verb == "watch":
		return a.watch(w, r, t)
	}
	timeout, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("timeout"), "0"))
	if err != nil {
		return apierrors.NewBadRequest("invalid timeout specified in the request URL: " + err.Error())
	}
	ctx, cancel := context.WithTimeout(r.Context(), min(cmp.Or(timeout, requestTimeout), requestTimeout))
	defer cancel()
	switch r := r.WithContext(ctx); info.Verb {
	case "get":
		return a.get(w, r, t)
	case "list":
		return a.list(w, r, t)
	case "create":
		return a.write(w, r, t, a.Verbs.Create)
	case "update":
		return a.write(w, r, t, a.Verbs.Update)
	case "patch":
		return a.write(w, r, t, a.Verbs.Patch)
	case "delete":
		return a.delete(w, r, t)
	default:
		return a.deleteCollection(w, r, t)
	}
}

// target finds what a URL names, and checks that the verb makes sense for it.
func (a *api) target(info *request.RequestInfo) (t verbs.Target, err error) {
	t.Kind = a.catalog().Find(schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource})
	if t.Kind == nil || info.APIPrefix == "apis" && info.APIGroup == "" {
		return t, errNoSuchPath
	}
	t.Subresource = info.Subresource
	if len(info.Parts) > 1 { // Otherwise info.Name is from a field selector.
		t.Name = info.Name
	}
	if t.Kind.Namespaced {
		t.Namespace = info.Namespace
	} else if info.Namespace != "" && info.Resource != "namespaces" {
		return t, errNoSuchPath
	}
	for _, name := range []string{t.Namespace, t.Name} {
		if problems := content.IsPathSegmentName(name); len(problems) > 0 {
			return t, apierrors.NewBadRequest(fmt.Sprintf("Name parameter invalid: %q: %s", name, strings.Join(problems, "; ")))
		}
	}
	everywhere := t.Kind.Namespaced && t.Namespace == ""
	allowed := verbsOf(t)
	switch {
	case allowed == nil, everywhere && t.Name != "", slices.Contains(info.Parts, ""), len(info.Parts) > 3 && t.Subresource != "proxy":
		return t, errNoSuchPath
	case everywhere && info.Verb != "list" && info.Verb != "watch", !slices.Contains(allowed, info.Verb):
		return t, errMethod
	}
	return t, nil
}

var (
	collectionVerbs = []string{"create", "deletecollection", "list", "watch"}
	objectVerbs     = []string{"delete", "get", "patch", "update", "watch"}
	partVerbs       = []string{"get", "patch", "update"}
)

// verbsOf returns what may be done with a target, or nil if there is no such thing.
func verbsOf(t verbs.Target) []string {
	if t.Subresource != "" {
		return subresourceVerbs(t)
	}
	possible := objectVerbs
	if t.Name == "" {
		possible = collectionVerbs
	}
	return slices.DeleteFunc(slices.Clone(possible), func(verb string) bool { return !t.Kind.Allows(verb) })
}

func subresourceVerbs(t verbs.Target) []string {
	_, part := t.Kind.Parts[t.Subresource]
	switch {
	case part && t.Subresource == "finalize":
		return []string{"update"}
	case part, t.Subresource == "scale" && t.Kind.Scale != nil:
		return partVerbs
	case t.Kind.Actions[t.Subresource] != nil:
		return []string{"create"}
	case !slices.Contains(connections[t.Kind.GroupResource()], t.Subresource):
		return nil
	case t.Subresource == "log":
		return []string{"get"}
	case t.Subresource == "proxy":
		return []string{"create", "delete", "get", "patch", "update"}
	}
	return []string{"create", "get"}
}

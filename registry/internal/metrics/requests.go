package metrics

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

func requestLabels() []string {
	return []string{"component", "verb", "dry_run", "group", "version", "resource", "subresource", "scope"}
}

// Observe records a request that has been answered. A server-side apply is given with the verb "apply".
//
// Every new value of a label is a series that stays in memory, so nothing that a client made up
// becomes one: a resource or a path that the server does not have is counted under empty labels.
func (m *Metrics) Observe(info *request.RequestInfo, dryRun bool, code int, took time.Duration) {
	var resource schema.GroupVersionResource
	var subresource, dry string
	catalog := m.catalog()
	defer m.prune(catalog)
	if !info.IsResourceRequest {
		subresource = pathLabel(info.Path)
	} else if kind := catalog.Find(schema.GroupVersionResource{
		Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource,
	}); kind != nil {
		resource, subresource = kind.GVR(), subresourceLabel(kind, info.Subresource)
		if kind.Custom {
			defer m.custom.LoadOrStore(resource, nil)
		}
	}
	if dryRun {
		dry = metav1.DryRunAll
	}
	labels := [...]string{
		"apiserver", verbLabel(info.Verb), dry, resource.Group, resource.Version, resource.Resource, subresource,
		scopeLabel(info), strconv.Itoa(code),
	}
	m.requests.WithLabelValues(labels[:]...).Inc()
	m.durations.WithLabelValues(labels[:len(labels)-1]...).Observe(took.Seconds())
}

// prune drops the series of the custom resources that are no longer served.
func (m *Metrics) prune(catalog *kinds.Catalog) {
	if m.pruned.Load() == catalog {
		return
	}
	m.pruned.Store(catalog)
	for key := range m.custom.Range {
		if gone := key.(schema.GroupVersionResource); catalog.Find(gone) == nil {
			m.custom.Delete(gone)
			labels := prometheus.Labels{"group": gone.Group, "version": gone.Version, "resource": gone.Resource}
			m.requests.DeletePartialMatch(labels)
			m.durations.DeletePartialMatch(labels)
		}
	}
}

func verbLabel(verb string) string {
	switch verb {
	case "create", "post":
		return http.MethodPost
	case "update", "put":
		return http.MethodPut
	case "delete", "deletecollection":
		return http.MethodDelete
	case "get", "list", "watch", "patch", "apply":
		return strings.ToUpper(verb)
	}
	return "other"
}

func scopeLabel(info *request.RequestInfo) string {
	switch {
	case !info.IsResourceRequest:
		return ""
	case info.Name != "", info.Verb == "create":
		return "resource"
	case info.Namespace != "":
		return "namespace"
	}
	return "cluster"
}

func subresourceLabel(kind *kinds.Kind, name string) string {
	if _, part := kind.Parts[name]; part || kind.Actions[name] != nil || name == "scale" || name == "log" {
		return name
	}
	return ""
}

func pathLabel(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch first {
	case "api", "apis", "openapi", "healthz", "livez", "readyz", "metrics", "version":
		return "/" + first
	}
	return ""
}

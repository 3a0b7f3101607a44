package report

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// A reader lists what an API server remembers, which takes no quorum.
type reader struct{ config *rest.Config }

func list[T any](ctx context.Context, r reader, collection string) ([]T, error) {
	config := rest.CopyConfig(r.config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Items []T `json:"items"`
	}
	data, err := client.RESTClient().Get().AbsPath(collection).Param("resourceVersion", "0").MaxRetries(0).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer.Items, err
}

// A collection is where the objects of a kind are listed.
type collection struct {
	kind, path string
	hasStatus  bool // it is a custom kind whose controller is to write one
}

var builtIn = []collection{
	{kind: "Deployment", path: "/apis/apps/v1/deployments"},
	{kind: "StatefulSet", path: "/apis/apps/v1/statefulsets"},
	{kind: "DaemonSet", path: "/apis/apps/v1/daemonsets"},
	{kind: "Job", path: "/apis/batch/v1/jobs"},
	{kind: "Pod", path: "/api/v1/pods"},
	{kind: "PersistentVolumeClaim", path: "/api/v1/persistentvolumeclaims"},
	{kind: "Node", path: "/api/v1/nodes"},
	{kind: "Namespace", path: "/api/v1/namespaces"},
}

// unready says which objects are not as they are meant to be, and why. Custom kinds come first.
func (r reader) unready(ctx context.Context) []string {
	definitions, err := list[apiextensionsv1.CustomResourceDefinition](ctx, r, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
	if err != nil {
		return []string{"the objects cannot be read: " + err.Error()}
	}
	var lines []line
	for _, c := range slices.Concat(customCollections(definitions), builtIn) {
		objects, err := list[map[string]any](ctx, r, c.path)
		if err != nil {
			lines = append(lines, line{text: fmt.Sprintf("%s cannot be read: %v", c.kind, err), name: c.kind})
		}
		for _, fields := range objects {
			object := unstructured.Unstructured{Object: fields}
			if reasons := whyUnready(c, &object); len(reasons) > 0 {
				text := fmt.Sprintf("%s %s: %s", c.kind, path.Join(object.GetNamespace(), object.GetName()), strings.Join(reasons, "; "))
				lines = append(lines, line{text: text, name: object.GetName()})
			}
		}
	}
	return fold(lines)
}

// customCollections prefers the stored version, which needs no conversion webhook.
func customCollections(definitions []apiextensionsv1.CustomResourceDefinition) (collections []collection) {
	for _, d := range definitions {
		var chosen *apiextensionsv1.CustomResourceDefinitionVersion
		for _, version := range d.Spec.Versions {
			if version.Served && (chosen == nil || version.Storage) {
				chosen = &version
			}
		}
		if chosen != nil {
			collections = append(collections, collection{
				kind: d.Spec.Names.Kind, path: path.Join("/apis", d.Spec.Group, chosen.Name, d.Spec.Names.Plural),
				hasStatus: chosen.Subresources != nil && chosen.Subresources.Status != nil,
			})
		}
	}
	return collections
}

func (r reader) events(ctx context.Context) (warnings, others []string) {
	events, err := list[corev1.Event](ctx, r, "/api/v1/events")
	if err != nil {
		return []string{"the Events cannot be read: " + err.Error()}, nil
	}
	// An Event's times are whole seconds. Its revision gives the true order.
	slices.SortFunc(events, func(a, b corev1.Event) int {
		return cmp.Or(cmp.Compare(len(a.ResourceVersion), len(b.ResourceVersion)), cmp.Compare(a.ResourceVersion, b.ResourceVersion))
	})
	isWarning := map[bool][]line{}
	for _, event := range events {
		about, warns := event.InvolvedObject, event.Type == corev1.EventTypeWarning
		// The steps of a start that went well say nothing of a failure.
		if !warns && (about.Kind == "Node" || about.Kind == "Pod") && slices.Contains(usualSteps, event.Reason) {
			continue
		}
		text := fmt.Sprintf("%s %s %s: %s", event.Reason, about.Kind, path.Join(about.Namespace, about.Name), event.Message)
		isWarning[warns] = append(isWarning[warns], line{text: text, name: about.Name, times: int(event.Count)})
	}
	return fold(isWarning[true]), fold(isWarning[false])
}

var usualSteps = []string{"Scheduled", "Pulling", "Pulled", "Created", "Starting", "RegisteredNode", "NodeReady"}

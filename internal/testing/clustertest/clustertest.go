// Package clustertest lets this module's tests drive a cluster in kubectl's words: an object is "pods/web", a list
// is "pods", "pods?app=web" or "pods?fieldSelector=spec.nodeName=node-1", and what is expected of either is a
// JSONPath and its text. The namespace is default, unless the path begins as in "namespaces/team/pods".
//
// Its counterpart is the framework of Kubernetes' end-to-end tests.
//
// Left out: what package simtest does, which is for everybody.
package clustertest

import (
	"context"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	// Gone is the text of any JSONPath of an object that does not exist.
	Gone = "(gone)"
	// AnyOrder, before a JSONPath, says that the order of its words does not matter.
	AnyOrder = "(any order)"
)

// Cluster is one test's cluster. Its own methods fail the test if they fail.
type Cluster struct {
	*sim.Cluster
	Client *kubernetes.Clientset
	T      testing.TB

	dynamic *dynamic.DynamicClient
	mapper  *restmapper.DeferredDiscoveryRESTMapper
}

// New starts a cluster, of one member unless the config says otherwise.
func New(t testing.TB, config sim.Config) *Cluster {
	t.Helper()
	config.Members = max(config.Members, 1)
	c := &Cluster{Cluster: simtest.New(t, config), T: t}
	c.Client, c.dynamic = kubernetes.NewForConfigOrDie(c.RESTConfig()), dynamic.NewForConfigOrDie(c.RESTConfig())
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	return c
}

// Must fails the test on an error.
func (c *Cluster) Must(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// Create applies manifests.
func (c *Cluster) Create(manifests ...string) {
	c.T.Helper()
	simtest.Apply(c.T, c.Cluster, "---\n"+strings.Join(manifests, "\n---\n"))
}

// Patch merges YAML into an object, or into a subresource as in "pods/web/status".
func (c *Cluster) Patch(what, patch string) {
	c.T.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	c.Must(err)
	client, path := c.find(what)
	_, err = client.Patch(c.T.Context(), path[0], types.MergePatchType, data, metav1.PatchOptions{}, path[1:]...)
	c.Must(err)
}

// Delete deletes an object or a list, and does not wait for it to go. Dependents go in the background, unless
// another policy is given.
func (c *Cluster) Delete(what string, policy ...metav1.DeletionPropagation) {
	c.T.Helper()
	c.Must(c.TryDelete(c.T.Context(), what, append(policy, metav1.DeletePropagationBackground)[0]))
}

// TryDelete is Delete for a cluster that may be failing.
func (c *Cluster) TryDelete(ctx context.Context, what string, policy metav1.DeletionPropagation) error {
	c.T.Helper()
	what, selected := selection(what)
	client, path := c.find(what)
	options := metav1.DeleteOptions{PropagationPolicy: &policy}
	if len(path) == 0 {
		return client.DeleteCollection(ctx, options, selected)
	}
	return client.Delete(ctx, path[0], options)
}

// Get returns the text of a JSONPath.
func (c *Cluster) Get(what, template string) string {
	c.T.Helper()
	text, err := c.get(c.T.Context(), what, template)
	c.Must(err)
	return text
}

// Await waits for a JSONPath to have this text.
func (c *Cluster) Await(what, template, want string) {
	c.T.Helper()
	simtest.WaitFor(c.T, arrange(template, want), func(ctx context.Context) (string, error) { return c.get(ctx, what, template) })
}

// Expect lets the controllers do all that they will, and then checks a JSONPath. It can show that nothing happens.
func (c *Cluster) Expect(what, template, want string) {
	c.T.Helper()
	c.AwaitSettled()
	if got := c.Get(what, template); got != arrange(template, want) {
		c.T.Fatalf("%s %s:\n got %q\nwant %q", what, template, got, want)
	}
}

// AwaitSettled waits until the controllers have done all that they will.
func (c *Cluster) AwaitSettled() {
	c.T.Helper()
	simtest.Settle(c.T, c.Cluster)
}

// AwaitRequests waits until at least n requests have matched.
func (c *Cluster) AwaitRequests(match sim.Match, n int) {
	c.T.Helper()
	simtest.WaitFor(c.T, n, func(context.Context) (int, error) { return min(len(c.Requests(match)), n), nil })
}

func (c *Cluster) get(ctx context.Context, what, template string) (_ string, err error) {
	what, selected := selection(what)
	var found runtime.Unstructured
	if client, path := c.find(what); len(path) == 0 {
		found, err = client.List(ctx, selected)
	} else {
		found, err = client.Get(ctx, path[0], metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		return Gone, nil
	} else if err != nil {
		return "", err
	}
	var text strings.Builder
	parsed := jsonpath.New(what).AllowMissingKeys(true)
	c.Must(parsed.Parse(strings.TrimPrefix(template, AnyOrder)))
	err = parsed.Execute(&text, found.UnstructuredContent())
	return arrange(template, text.String()), err
}

// arrange puts a JSONPath's text in the form in which it is compared.
func arrange(template, text string) string {
	if strings.HasPrefix(template, AnyOrder) {
		return strings.Join(slices.Sorted(strings.FieldsSeq(text)), " ")
	}
	return strings.TrimSpace(text)
}

func selection(what string) (path string, _ metav1.ListOptions) {
	path, selector, _ := strings.Cut(what, "?")
	if fields, ok := strings.CutPrefix(selector, "fieldSelector="); ok {
		return path, metav1.ListOptions{FieldSelector: fields}
	}
	return path, metav1.ListOptions{LabelSelector: selector}
}

// find returns the client of a resource, and the rest of the path.
func (c *Cluster) find(what string) (dynamic.ResourceInterface, []string) {
	c.T.Helper()
	path, namespace := strings.Split(what, "/"), metav1.NamespaceDefault
	if len(path) > 2 && path[0] == "namespaces" && path[2] != "status" && path[2] != "finalize" {
		path, namespace = path[2:], path[1]
	}
	kind, err := c.kindOf(path[0])
	if meta.IsNoMatchError(err) {
		c.mapper.Reset() // Its CRD may be new.
		kind, err = c.kindOf(path[0])
	}
	c.Must(err)
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	c.Must(err)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.dynamic.Resource(mapping.Resource), path[1:]
	}
	return c.dynamic.Resource(mapping.Resource).Namespace(namespace), path[1:]
}

// kindOf reads widgets, widgets.example.com or widgets.v1.example.com.
func (c *Cluster) kindOf(name string) (schema.GroupVersionKind, error) {
	versioned, resource := schema.ParseResourceArg(name)
	if versioned != nil {
		if kind, err := c.mapper.KindFor(*versioned); err == nil {
			return kind, nil
		}
	}
	return c.mapper.KindFor(resource.WithVersion(""))
}

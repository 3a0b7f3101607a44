// Package clustertest lets this module's tests drive a cluster in kubectl's words: an object is "pods/web", a list
// is "pods" or "pods?app=web", and what is expected of either is a JSONPath and its text. The namespace is default.
//
// Its counterpart is the framework of Kubernetes' end-to-end tests.
//
// Left out: what package simtest does, which is for everybody.
package clustertest

import (
	"context"
	"strings"
	"testing"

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

// Cluster is one test's cluster. Its own methods fail the test if they fail.
type Cluster struct {
	*sim.Cluster
	Client *kubernetes.Clientset

	t       testing.TB
	dynamic *dynamic.DynamicClient
	mapper  *restmapper.DeferredDiscoveryRESTMapper
}

// New starts a cluster, of one member unless the config says otherwise.
func New(t testing.TB, config sim.Config) *Cluster {
	t.Helper()
	config.Members = max(config.Members, 1)
	c := &Cluster{Cluster: simtest.New(t, config), t: t}
	c.Client, c.dynamic = kubernetes.NewForConfigOrDie(c.RESTConfig()), dynamic.NewForConfigOrDie(c.RESTConfig())
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	return c
}

// Must fails the test on an error.
func (c *Cluster) Must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// Create applies manifests.
func (c *Cluster) Create(manifests ...string) {
	c.t.Helper()
	simtest.Apply(c.t, c.Cluster, strings.Join(manifests, "\n---\n"))
}

// Patch merges YAML into an object, or into a subresource as in "pods/web/status".
func (c *Cluster) Patch(what, patch string) {
	c.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	c.Must(err)
	client, path := c.find(what)
	_, err = client.Patch(c.t.Context(), path[0], types.MergePatchType, data, metav1.PatchOptions{}, path[1:]...)
	c.Must(err)
}

// Delete deletes an object, and does not wait for it to go.
func (c *Cluster) Delete(what string) {
	c.t.Helper()
	client, path := c.find(what)
	c.Must(client.Delete(c.t.Context(), path[0], metav1.DeleteOptions{}))
}

// Get returns the text of a JSONPath.
func (c *Cluster) Get(what, template string) string {
	c.t.Helper()
	text, err := c.get(c.t.Context(), what, template)
	c.Must(err)
	return text
}

// Await waits for a JSONPath to have this text.
func (c *Cluster) Await(what, template, want string) {
	c.t.Helper()
	simtest.WaitFor(c.t, want, func(ctx context.Context) (string, error) { return c.get(ctx, what, template) })
}

// Expect lets the controllers do all that they will, and then checks a JSONPath. It can show that nothing happens.
func (c *Cluster) Expect(what, template, want string) {
	c.t.Helper()
	simtest.WaitFor(c.t, nil, func(ctx context.Context) (any, error) { return nil, c.Settle(ctx) })
	if got := c.Get(what, template); got != want {
		c.t.Fatalf("%s %s:\n got %q\nwant %q", what, template, got, want)
	}
}

func (c *Cluster) get(ctx context.Context, what, template string) (_ string, err error) {
	what, selector, _ := strings.Cut(what, "?")
	var found runtime.Unstructured
	if client, path := c.find(what); len(path) == 0 {
		found, err = client.List(ctx, metav1.ListOptions{LabelSelector: selector})
	} else {
		found, err = client.Get(ctx, path[0], metav1.GetOptions{})
	}
	if err != nil {
		return "", err
	}
	var text strings.Builder
	parsed := jsonpath.New(what).AllowMissingKeys(true)
	c.Must(parsed.Parse(template))
	err = parsed.Execute(&text, found.UnstructuredContent())
	return strings.TrimSpace(text.String()), err
}

// find returns the client of a resource, and the rest of the path.
func (c *Cluster) find(what string) (dynamic.ResourceInterface, []string) {
	c.t.Helper()
	path := strings.Split(what, "/")
	resource := schema.ParseGroupResource(path[0]).WithVersion("")
	kind, err := c.mapper.KindFor(resource)
	if meta.IsNoMatchError(err) {
		c.mapper.Reset() // Its CRD may be new.
		kind, err = c.mapper.KindFor(resource)
	}
	c.Must(err)
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	c.Must(err)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.dynamic.Resource(mapping.Resource), path[1:]
	}
	return c.dynamic.Resource(mapping.Resource).Namespace(metav1.NamespaceDefault), path[1:]
}

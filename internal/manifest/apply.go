package manifest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// What applying an object did, in kubectl's words.
const (
	Created    = "created"
	Configured = "configured"
	Unchanged  = "unchanged"
)

// FieldManager is the name that kubectl applies under, so that it can take over from us, server-side too.
const FieldManager = "kubectl-client-side-apply"

// Client applies documents to one cluster.
type Client struct {
	discovery *discovery.DiscoveryClient
	dynamic   *dynamic.DynamicClient
}

// NewClient returns a Client that prints no warnings.
func NewClient(config *rest.Config) (c Client, err error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	if c.discovery, err = discovery.NewDiscoveryClientForConfig(config); err == nil {
		c.dynamic, err = dynamic.NewForConfig(config)
	}
	return c, err
}

// ApplyAll returns what it did with each document. It starts with the namespaces and CRDs, which the others may
// need, and stops at the first error.
func (c Client) ApplyAll(ctx context.Context, documents []Document) ([]string, error) {
	outcomes := make([]string, len(documents))
	for _, foundations := range []bool{true, false} {
		for i, document := range documents {
			object := document.Object
			if slices.Contains([]string{"Namespace", "CustomResourceDefinition"}, object.GetKind()) != foundations {
				continue
			}
			var err error
			if outcomes[i], err = c.apply(ctx, object.DeepCopy(), document.IfAbsent); err != nil {
				return nil, fmt.Errorf("%s (%s %s): %w", document.Place, object.GetKind(), object.GetName(), err)
			}
		}
	}
	return outcomes, nil
}

func (c Client) apply(ctx context.Context, object *unstructured.Unstructured, ifAbsent bool) (string, error) {
	resource, err := c.Locate(ctx, object)
	if err != nil {
		return "", err
	}
	wanted, err := Annotated(object)
	if err != nil {
		return "", err
	}
	live, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = resource.Create(ctx, wanted, metav1.CreateOptions{FieldManager: FieldManager, FieldValidation: metav1.FieldValidationStrict})
		if !apierrors.IsAlreadyExists(err) {
			return Created, err
		}
		// A controller came first, as it may with a namespace's default service account.
		live, err = resource.Get(ctx, object.GetName(), metav1.GetOptions{})
	}
	if err != nil || ifAbsent {
		return Unchanged, err
	}
	patchType, patch, err := ThreeWayPatch(wanted, live)
	if err != nil || string(patch) == "{}" {
		return Unchanged, err
	}
	patched, err := resource.Patch(ctx, object.GetName(), patchType, patch, metav1.PatchOptions{FieldManager: FieldManager, FieldValidation: metav1.FieldValidationStrict})
	if err != nil || patched.GetResourceVersion() == live.GetResourceVersion() {
		return Unchanged, err
	}
	return Configured, nil
}

// Locate asks the server where an object belongs, and sets or clears its namespace to suit.
func (c Client) Locate(ctx context.Context, object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	kind := object.GroupVersionKind()
	var served metav1.APIResourceList
	root := "/apis"
	if kind.Group == "" {
		root = "/api"
	}
	err := c.discovery.RESTClient().Get().AbsPath(root, object.GetAPIVersion()).Do(ctx).Into(&served)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	for _, each := range served.APIResources {
		if each.Kind != kind.Kind || strings.Contains(each.Name, "/") {
			continue
		}
		namespace := ""
		if each.Namespaced {
			namespace = cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
		}
		object.SetNamespace(namespace)
		return c.dynamic.Resource(kind.GroupVersion().WithResource(each.Name)).Namespace(namespace), nil
	}
	return nil, fmt.Errorf("the cluster serves no %s in %s: is its CRD applied?", kind.Kind, object.GetAPIVersion())
}

package crd

import (
	"fmt"
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	kubeversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// resource is one established CRD. Making one is cheap: each schema is compiled when it is first needed.
type resource struct {
	crd      *crd
	versions []*version
	storage  *version
	webhooks *webhooks
	types    func() (managedfields.TypeConverter, error)
}

// version is one entry of spec.versions, and the Codec of its kind.
type version struct {
	resource *resource
	spec     *apiextensionsv1.CustomResourceDefinitionVersion
	gvk      schema.GroupVersionKind
	shape    func() *shape

	kind, terminating *kinds.Kind
}

func newResource(c *crd, webhooks *webhooks) *resource {
	r := &resource{crd: c, webhooks: webhooks}
	r.types = sync.OnceValues(r.typeConverter)
	for i := range c.Spec.Versions {
		v := &version{resource: r, spec: &c.Spec.Versions[i]}
		v.gvk = schema.GroupVersionKind{Group: c.Spec.Group, Version: v.spec.Name, Kind: c.Status.AcceptedNames.Kind}
		v.shape = sync.OnceValue(func() *shape { return newShape(v.spec.Schema, c.Spec.PreserveUnknownFields) })
		v.kind = v.newKind()
		v.terminating = new(*v.kind)
		v.terminating.Terminating = true
		r.versions = append(r.versions, v)
		if v.spec.Storage {
			r.storage = v
		}
	}
	return r
}

// describedBy reports whether a later state of the CRD changes nothing about its objects.
func (r *resource) describedBy(c *crd) bool {
	return r.crd == c || r.crd.UID == c.UID &&
		reflect.DeepEqual(&r.crd.Spec, &c.Spec) && reflect.DeepEqual(r.crd.Status.AcceptedNames, c.Status.AcceptedNames)
}

func (r *resource) served(terminating bool) (served []*kinds.Kind) {
	for _, v := range r.versions {
		if v.spec.Served && terminating {
			served = append(served, v.terminating)
		} else if v.spec.Served {
			served = append(served, v.kind)
		}
	}
	return served
}

// version finds a version by its apiVersion, or returns nil.
func (r *resource) version(apiVersion string) *version {
	for _, v := range r.versions {
		if v.apiVersion() == apiVersion {
			return v
		}
	}
	return nil
}

func (v *version) apiVersion() string { return v.gvk.GroupVersion().String() }

func (v *version) hasStatus() bool {
	return v.spec.Subresources != nil && v.spec.Subresources.Status != nil
}

func (v *version) scale() *apiextensionsv1.CustomResourceSubresourceScale {
	if v.spec.Subresources == nil {
		return nil
	}
	return v.spec.Subresources.Scale
}

func (v *version) newKind() *kinds.Kind {
	c := v.resource.crd
	names := c.Status.AcceptedNames
	kind := &kinds.Kind{
		GVK: v.gvk, ListKind: names.ListKind, Resource: names.Plural, Singular: names.Singular,
		ShortNames: names.ShortNames, Categories: names.Categories,
		Namespaced: c.Spec.Scope == apiextensionsv1.NamespaceScoped,
		Verbs:      []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"},
		Deprecated: v.deprecation(),
		Prefix:     "/registry/" + folder(c) + "/",
		Codec:      v,
		Custom:     true, NeedResourceVersion: true,
		Scale:  scaleAt(v.scale()),
		Fields: selectable(v.spec.SelectableFields),
		Table:  tableOf(v.spec.AdditionalPrinterColumns),
		OpenAPI: sync.OnceValues(func() (*spec3.OpenAPI, error) {
			return builder.BuildOpenAPIV3(c, v.spec.Name, withSelectableFields(builder.Options{}))
		}),
		OpenAPIV2: sync.OnceValues(func() (*spec.Swagger, error) {
			return builder.BuildOpenAPIV2(c, v.spec.Name, withSelectableFields(builder.Options{V2: true}))
		}),
	}
	if kind.Scale != nil {
		kind.Scale.ReplicasPaths = replicasPaths(c)
	}
	kind.DefinedBy = asParent(c, kind)
	kind.Rules, kind.Parts = v.rules()
	return kind
}

// deprecation returns the warning of a deprecated version, which names the best one to move to.
func (v *version) deprecation() string {
	if !v.spec.Deprecated {
		return ""
	}
	if v.spec.DeprecationWarning != nil {
		return *v.spec.DeprecationWarning
	}
	best := v.spec.Name
	for _, other := range v.resource.crd.Spec.Versions {
		if other.Served && !other.Deprecated && kubeversion.CompareKubeAwareVersionStrings(other.Name, best) > 0 {
			best = other.Name
		}
	}
	text := fmt.Sprintf("%s %s is deprecated", v.apiVersion(), v.gvk.Kind)
	if best != v.spec.Name {
		text += fmt.Sprintf("; use %s/%s %s", v.gvk.Group, best, v.gvk.Kind)
	}
	return text
}

// withSelectableFields sets an option by its name, since from v0.38 of the libraries it is gone, and always holds.
func withSelectableFields(options builder.Options) builder.Options {
	if option := reflect.ValueOf(&options).Elem().FieldByName("IncludeSelectableFields"); option.IsValid() {
		option.SetBool(true)
	}
	return options
}

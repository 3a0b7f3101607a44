package crd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// typeConverter tells apply which lists merge by key, which as sets, and which are replaced whole.
func (r *resource) typeConverter() (managedfields.TypeConverter, error) {
	schemas := map[string]*spec.Schema{}
	for _, v := range r.versions {
		document, err := v.kind.OpenAPI()
		if err != nil {
			return nil, err
		}
		maps.Copy(schemas, document.Components.Schemas)
	}
	return managedfields.NewTypeConverter(schemas, r.crd.Spec.PreserveUnknownFields)
}

// fieldManager returns the manager of a subresource, or with "" of the object. If the version has
// a status subresource, it never takes ownership of the fields that it ignores.
func (v *version) fieldManager(subresource string, ignores ...string) func() (*managedfields.FieldManager, error) {
	return sync.OnceValues(func() (*managedfields.FieldManager, error) {
		types, err := v.resource.types()
		if err != nil {
			return nil, err
		}
		options := kinds.FieldManagerOptions{Types: types, Scheme: scheme{v}, GVK: v.gvk, Subresource: subresource, Ignored: ignores}
		if v.hasStatus() {
			options.IgnoredIn = []string{v.apiVersion()}
		}
		return kinds.NewFieldManager(managedfields.NewDefaultCRDFieldManager, options)
	})
}

// scheme stands in for the runtime.Scheme that a field manager expects. Each owner's fields are recorded
// in the version that it wrote, so comparing them takes conversions.
type scheme struct{ version *version }

func (s scheme) New(schema.GroupVersionKind) (runtime.Object, error) { return s.version.New(), nil }

func (s scheme) Default(obj runtime.Object) { s.version.Default(obj.(kinds.Object)) }

func (s scheme) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	from := in.GetObjectKind().GroupVersionKind()
	gvk, _ := target.KindForGroupVersionKinds([]schema.GroupVersionKind{from})
	to := s.version.resource.version(gvk.GroupVersion().String())
	switch {
	case to == nil:
		// An owner used a version that is gone. As in Kubernetes, no apply succeeds until its entry has been cleared.
		return nil, fmt.Errorf("request to convert CR to an invalid group/version: %s", gvk.GroupVersion())
	case gvk == from:
		return in, nil
	case len(content(in)) <= 2: // Only apiVersion and kind. The blank that a create is compared with is no business of a webhook.
		return to.New(), nil
	}
	// An apply takes the merged object through each owner's version and back. If that pruned it, a value that one
	// of them lacks would be lost in silence. Unpruned, it fails that version's schema, and the apply is refused.
	out := in.DeepCopyObject().(kinds.Object)
	_, err := to.convertUnpruned(context.Background(), []kinds.Object{out})
	return out, err
}

func (scheme) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (scheme) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}

package admission

import (
	"context"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// celEnvironment holds CEL's functions and Kubernetes' additions to them. It is slow to build.
var celEnvironment = sync.OnceValue(func() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
})

// attributesOf describes a request to Kubernetes' libraries, as if it had been sent to the given version.
func attributesOf(ctx context.Context, r *Request, version *kinds.Kind) apiadmission.Attributes {
	who, _ := request.UserFrom(ctx)
	return apiadmission.NewAttributesRecord(r.Object, r.Old, bodyKind(r, version).GVK, r.Namespace, r.Name, version.GVR(), r.Subresource,
		apiadmission.Operation(r.Operation), withType(r.Options), r.DryRun, who)
}

// bodyKind returns the kind of the request's objects. A Scale or an Eviction is the same in every version.
func bodyKind(r *Request, version *kinds.Kind) *kinds.Kind {
	if r.Subresource == "scale" {
		return kinds.ScaleKind()
	}
	if action := r.Kind.Actions[r.Subresource]; action != nil {
		return action
	}
	return version
}

// withType returns options, such as CreateOptions, that say what they are.
func withType(options runtime.Object) runtime.Object {
	if options == nil {
		return nil
	}
	options = options.DeepCopyObject()
	options.GetObjectKind().SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind(reflect.TypeOf(options).Elem().Name()))
	return options
}

// viewOf returns a request as a webhook or a policy sees it: with its objects in the version that it asked for.
func viewOf(ctx context.Context, r *Request, version *kinds.Kind) (*apiadmission.VersionedAttributes, error) {
	view := &apiadmission.VersionedAttributes{Attributes: attributesOf(ctx, r, r.Kind), VersionedKind: bodyKind(r, version).GVK}
	obj, err := inVersion(ctx, r, r.Object, version)
	if err != nil {
		return nil, err
	}
	old, err := inVersion(ctx, r, r.Old, version)
	if err != nil {
		return nil, err
	}
	view.VersionedObject.Set(obj)
	view.VersionedOldObject.Set(old)
	return view, nil
}

// inVersion converts one of a request's objects, and leaves the original as it is.
func inVersion(ctx context.Context, r *Request, obj kinds.Object, version *kinds.Kind) (kinds.Object, error) {
	if obj == nil || bodyKind(r, version) != version || obj.GetObjectKind().GroupVersionKind() == version.GVK {
		return obj, nil
	}
	converted, err := version.Codec.Convert(ctx, []kinds.Object{obj.DeepCopyObject().(kinds.Object)})
	if err != nil {
		return nil, err
	}
	return converted[0], nil
}

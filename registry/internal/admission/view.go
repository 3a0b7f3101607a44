package admission

import (
	"context"
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// attributesOf describes a request to Kubernetes' libraries, as if it had been sent to the given version.
func attributesOf(ctx context.Context, r *Request, version *kinds.Kind) apiadmission.Attributes {
	who, _ := request.UserFrom(ctx)
	obj, gvk := runtime.Object(r.Object), bodyKind(r, version).GVK
	if r.connection != nil {
		obj, gvk = r.connection, r.connection.GetObjectKind().GroupVersionKind()
	}
	return apiadmission.NewAttributesRecord(obj, r.Old, gvk, r.Namespace, nameInURL(ctx, r), version.GVR(), r.Subresource,
		apiadmission.Operation(r.Operation), optionsOf(r), r.DryRun, who)
}

// nameInURL is empty when a collection is deleted: each object is admitted, but the request names none of them.
func nameInURL(ctx context.Context, r *Request) string {
	if info, found := request.RequestInfoFrom(ctx); found && info.Verb == "deletecollection" {
		return ""
	}
	return r.Name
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

// optionsOf returns options that say what they are. They are those of the operation, and not of the HTTP method:
// to admission a patch is an update, and any write of a missing object is a create.
func optionsOf(r *Request) runtime.Object {
	var given metav1.UpdateOptions
	switch o := r.Options.(type) {
	case nil:
		return nil
	case *metav1.PatchOptions:
		given = metav1.UpdateOptions{DryRun: o.DryRun, FieldManager: o.FieldManager, FieldValidation: o.FieldValidation}
	case *metav1.UpdateOptions:
		given = *o
	default:
		return withType(o.DeepCopyObject(), metav1.SchemeGroupVersion)
	}
	if r.Operation == admissionv1.Create {
		return withType(new(metav1.CreateOptions(given)), metav1.SchemeGroupVersion)
	}
	return withType(&given, metav1.SchemeGroupVersion)
}

func withType(options runtime.Object, version schema.GroupVersion) runtime.Object {
	options.GetObjectKind().SetGroupVersionKind(version.WithKind(reflect.TypeOf(options).Elem().Name()))
	return options
}

// viewOf returns a request as a webhook or a policy sees it: with its objects in the version that it asked for.
func viewOf(ctx context.Context, r *Request, version *kinds.Kind) (*apiadmission.VersionedAttributes, error) {
	view := &apiadmission.VersionedAttributes{Attributes: attributesOf(ctx, r, r.Kind), VersionedKind: bodyKind(r, version).GVK}
	if r.connection != nil {
		view.VersionedKind = view.GetKind()
		view.VersionedObject.Set(r.connection)
		return view, nil
	}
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

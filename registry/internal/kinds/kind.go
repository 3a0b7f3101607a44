package kinds

import (
	"context"
	"math"
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Object is one API object: a k8s.io/api struct for a built-in kind, unstructured for a custom one.
type Object interface {
	runtime.Object
	metav1.Object
}

// Kind describes one resource in one version. It never changes once made: an edited CRD gets new Kinds.
type Kind struct {
	GVK        schema.GroupVersionKind
	ListKind   string
	Resource   string // the plural, as in a URL
	Singular   string
	ShortNames []string
	Categories []string
	Namespaced bool
	Verbs      []string // as discovery lists them
	Deprecated string   // a warning that every request gets

	// Prefix is where the objects live, such as /registry/deployments/. A kind that is only
	// a question or a command (TokenReview, Eviction) has none.
	Prefix string
	Codec  Codec

	// Rules govern writes to the object itself.
	Rules
	// Parts are the subresources that write one part of the object under rules of their own:
	// status, finalize, approval, resize, ephemeralcontainers.
	Parts map[string]Rules
	// Actions are the subresources that take an object of another kind: binding, eviction, token.
	Actions map[string]*Kind
	// Scale is set if the kind has that subresource.
	Scale *Scale

	Deletion   Deletion
	Allocation *Allocation
	// Command is set if a kind that is not stored acts on one that is. Otherwise it is a question, for package access.
	Command *Command
	// DefinedBy is a custom kind's CRD.
	DefinedBy *Parent

	CreateOnUpdate      bool // a PUT of a missing object creates it
	NeedResourceVersion bool // a PUT without a resourceVersion is refused
	ReturnDeleted       bool // a DELETE answers with the object, not a Status
	OrphanByDefault     bool // a DELETE with no propagation policy orphans the dependents
	Custom              bool // no Go type, so neither protobuf nor strategic merge
	Terminating         bool // its definition is being deleted, so nothing new may be created

	// Fields returns what a field selector may name besides metadata.name and metadata.namespace,
	// with every key present even for an empty object. It is nil if there is nothing.
	Fields func(Object) fields.Set
	// Table returns the columns of kubectl get, and one row of cells for each object.
	Table func(objects []Object, now time.Time) (*metav1.Table, error)
	// OpenAPI returns the paths and schemas of this kind alone.
	OpenAPI func() (*spec3.OpenAPI, error)
	// OpenAPIV2 returns the same in the older format. Only a custom kind has it.
	OpenAPIV2 func() (*spec.Swagger, error)
}

// Rules are the stages of a write that differ from kind to kind. In each, old is nil for a create.
// Whatever holds for every kind (uid, timestamps, resourceVersion, finalizers) is left to package verbs.
type Rules struct {
	// Prepare undoes the changes that this route may not make, and sets metadata.generation.
	Prepare func(ctx context.Context, obj, old Object)
	// Validate checks the whole object, metadata included. It may add warnings to ctx.
	Validate func(ctx context.Context, obj, old Object) field.ErrorList
	// FieldManager keeps metadata.managedFields. It is built on first use, since it needs the schema.
	FieldManager func() (*managedfields.FieldManager, error)
}

// Scale maps an object to its /scale subresource and back.
type Scale struct {
	ReplicasPath []string // such as spec, replicas
	// ReplicasPaths is set if that may differ between versions. It has each apiVersion, with nil for one that has no Scale.
	ReplicasPaths map[string][]string
	// Get fills in Spec and Status only.
	Get func(Object) (*autoscalingv1.Scale, error)
	Set func(obj Object, replicas int32) error
}

// NoReplicas is in the Scale of a custom object that lacks the field. It cannot be read, and a write must replace it.
const NoReplicas = math.MinInt32

// Codec moves a kind's objects between requests, memory and etcd. Each object that it returns has
// its apiVersion and kind set.
type Codec interface {
	// New returns an empty object.
	New() Object
	// Parse reads a request body in JSON, YAML or protobuf, and applies the defaults. An unknown
	// or duplicate field gives a strict decoding error together with a usable object.
	Parse(body []byte, mediaType string) (Object, error)
	// Default applies the defaults again, after something changed the object.
	Default(Object)
	// Load reads a value from etcd, in whichever version it was stored, and applies the defaults.
	Load(value []byte) (Object, error)
	// Convert turns loaded objects into this kind's version. It may reuse them.
	Convert(ctx context.Context, loaded []Object) ([]Object, error)
	// Normalize returns an object without the distinctions that storage loses, such as between an empty list and none.
	Normalize(Object) Object
	// Store returns the bytes to keep in etcd, in the storage version. It leaves obj as it is.
	Store(ctx context.Context, obj Object) ([]byte, error)
	// Remote reports whether Convert may call a webhook, so that its results must not be remembered.
	Remote() bool
}

// GVR names the resource with its version.
func (k *Kind) GVR() schema.GroupVersionResource {
	return k.GVK.GroupVersion().WithResource(k.Resource)
}

// GroupResource names the resource as error messages do.
func (k *Kind) GroupResource() schema.GroupResource { return k.GVR().GroupResource() }

// Allows reports whether the kind supports the verb.
func (k *Kind) Allows(verb string) bool { return slices.Contains(k.Verbs, verb) }

// Key returns an object's key in etcd. Without a name it is the prefix of a namespace's
// objects, and without a namespace either, of all of them.
func (k *Kind) Key(namespace, name string) string {
	if k.Namespaced && namespace != "" {
		return k.Prefix + namespace + "/" + name
	}
	return k.Prefix + name
}

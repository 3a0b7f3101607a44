package kinds

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/spec3"

	"github.com/minikubeapi/minikube-api/internal/clock"
)

// Definition is what is particular to a kind that has a Go type, T. Only Version and Resource are required.
type Definition[T Object] struct {
	Version     schema.GroupVersion
	Resource    string
	ShortNames  []string
	Categories  []string
	ClusterWide bool
	Folder      string   // under /registry, if it is not the resource's name
	Verbs       []string // if not all of them; a kind that cannot be listed is not stored

	CreateOnUpdate, NeedResourceVersion, ReturnDeleted, OrphanByDefault bool // as in Kind

	// Default fills in what was left out. It runs on everything that is read, from a request or from etcd.
	Default func(T)
	// Refuse finds what makes a body a bad request, before any rule looks at it.
	Refuse func(T) error
	// Modernize rewrites what a new object says in a deprecated way. Its warnings are sent even with a refusal.
	Modernize func(at place, obj T)
	// Prepare sets the fields that are the server's to set. For a create, old is nil.
	Prepare func(obj, old T)
	// Generation is set if the kind counts its generations, and reports whether an update begins a new one.
	Generation func(obj, old T) bool
	// Name checks the object's name, if it need not be a DNS subdomain.
	Name apivalidation.ValidateNameFunc
	// PlainFinalizers allows a finalizer whose name has no domain.
	PlainFinalizers bool
	// Validate checks every write. ValidateCreate also checks a new object, and ValidateUpdate a change.
	// An update is forgiven what Validate finds in the stored object too, and nothing that ValidateUpdate finds.
	Validate       func(at place, obj T)
	ValidateCreate func(at place, obj T)
	ValidateUpdate func(at place, obj, old T)

	// Status is set if the kind has that subresource. A write to it then leaves the spec
	// as it was, and a write to the object leaves the status as it was.
	Status           *Part[T]
	CreateWithStatus bool               // a new object keeps the status that it came with
	Parts            map[string]Part[T] // the other subresources of that sort
	Actions          map[string]*Kind
	Scale            *Scale

	Deletion   Deletion
	Allocation *Allocation
	Command    *Command

	Fields func(T) fields.Set
	// Cells returns an object's row, with a cell for each of Columns. Those also in Wide need -o wide to be shown.
	Cells         func(T) []any
	Columns, Wide []string

	// Schemas holds T's OpenAPI definition, if package schemas does not.
	Schemas common.GetOpenAPIDefinitions

	versions       []version // if the same objects are served in several: all of them, the stored one first
	namedOnce      bool      // an update may have any generateName that could stand in a URL
	countsDropped  bool      // a change counts as a new generation even if a closed feature gate undoes it
	countsFromZero bool      // a new object has no generation yet
	alias          string    // an older apiVersion that a request may use for the same fields
}

// Part is a subresource through which only a part of the object is written.
type Part[T Object] struct {
	Prepare  func(obj, old T)
	Stamp    func(obj, old T, now metav1.Time) // fills in the times that are the server's to set
	Validate func(at place, obj, old T)
	Ignores  []string // the fields, such as metadata.labels, of which a write to this part never takes ownership
}

var (
	allVerbs   = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	onlyCreate = []string{"create"}
	inAll      = []string{"all"} // the category of the few kinds that "kubectl get all" shows
)

// Kind wraps the typed functions in the untyped ones that the rest of the server calls.
func (d Definition[T]) Kind() *Kind {
	codec := d.codec()
	name := codec.gvk.Kind
	k := &Kind{
		GVK: codec.gvk, ListKind: name + "List", Resource: d.Resource, Singular: strings.ToLower(name),
		ShortNames: d.ShortNames, Categories: d.Categories, Namespaced: !d.ClusterWide, Verbs: d.Verbs,
		Codec: codec, Actions: d.Actions, Scale: d.Scale, Parts: map[string]Rules{}, Table: d.table,
		CreateOnUpdate: d.CreateOnUpdate, NeedResourceVersion: d.NeedResourceVersion,
		ReturnDeleted: d.ReturnDeleted, OrphanByDefault: d.OrphanByDefault,
		Deletion: d.Deletion, Allocation: d.Allocation, Command: d.Command,
	}
	if k.Verbs == nil {
		k.Verbs = allVerbs
	}
	if k.Allows("list") {
		k.Prefix = "/registry/" + cmp.Or(d.Folder, d.Resource) + "/"
	}
	if d.Fields != nil {
		k.Fields = func(obj Object) fields.Set { return d.Fields(convert(obj, d.Version).(T)) }
	}

	definitions, merged := schemasFor(codec, d.Schemas)
	k.OpenAPI = sync.OnceValues(func() (*spec3.OpenAPI, error) { return openAPI(k, codec.model(), definitions()) })
	owners := newOwnership(codec, merged)

	k.Rules = Rules{Prepare: d.prepare, Validate: d.validate, FieldManager: owners.manager("")}
	if d.Status != nil {
		k.FieldManager = owners.manager("", "status")
		k.Parts["status"] = d.partRules("status", d.statusPart(), owners)
	}
	for name, part := range d.Parts {
		k.Parts[name] = d.partRules(name, part, owners)
	}
	return k
}

func (d *Definition[T]) prepare(ctx context.Context, obj, old Object) {
	if d.Status != nil && old != nil {
		structField(obj, "Status").Set(structField(old, "Status"))
	} else if d.Status != nil && !d.CreateWithStatus {
		structField(obj, "Status").SetZero()
	}
	if d.countsDropped {
		defer dropClosed(obj, old)
	} else {
		dropClosed(obj, old)
	}
	if d.Modernize != nil && old == nil {
		at := newPlace()
		d.Modernize(at, obj.(T))
		at.finish(ctx)
	}
	if d.Prepare != nil {
		before, _ := old.(T)
		d.Prepare(obj.(T), before)
	}
	d.countGeneration(obj, old)
}

// countGeneration lets a controller tell new orders from any other change, such as to a label.
func (d *Definition[T]) countGeneration(obj, old Object) {
	switch {
	case old == nil && d.Generation != nil && !d.countsFromZero:
		obj.SetGeneration(1)
	case old == nil:
	case d.Generation != nil && d.Generation(obj.(T), old.(T)):
		obj.SetGeneration(old.GetGeneration() + 1)
	default:
		obj.SetGeneration(old.GetGeneration())
	}
}

func (d *Definition[T]) validate(ctx context.Context, obj, old Object) field.ErrorList {
	at := newPlace()
	d.validateState(at, obj, old == nil)
	if old != nil {
		at.add(apivalidation.ValidateObjectMetaAccessorUpdate(obj, old, field.NewPath("metadata")))
		at.ratchet(func(at place) { d.revalidate(at, old) })
	}
	if d.ValidateCreate != nil && old == nil {
		d.ValidateCreate(at, obj.(T))
	}
	if d.ValidateUpdate != nil && old != nil {
		d.ValidateUpdate(at, obj.(T), old.(T))
	}
	return at.finish(ctx)
}

// validateState checks what must hold of an object, however it came to be.
func (d *Definition[T]) validateState(at place, obj Object, isNew bool) {
	if !slices.Equal(d.Verbs, onlyCreate) { // Nothing comes of the metadata of a command or a question.
		d.validateMetadata(at, obj, isNew)
	}
	if d.Validate != nil {
		d.Validate(at, obj.(T))
	}
}

func (d *Definition[T]) validateMetadata(at place, obj Object, isNew bool) {
	name := d.Name
	if d.namedOnce && !isNew {
		name = anyPathSegment
	} else if name == nil {
		name = apivalidation.NameIsDNSSubdomain
	}
	at.add(apivalidation.ValidateObjectMetaAccessor(obj, !d.ClusterWide, name, field.NewPath("metadata")))
	if !d.PlainFinalizers {
		at.child("metadata", "finalizers").all(obj.GetFinalizers(), finalizerName)
	}
}

// revalidate finds the faults of a stored object. The check of an update's metadata repeats some, so it does too.
func (d *Definition[T]) revalidate(at place, stored Object) {
	d.validateState(at, stored, false)
	at.add(apivalidation.ValidateObjectMetaAccessorUpdate(stored, stored, field.NewPath("metadata")))
}

// statusPart is the kind's Status with what all status subresources have in common.
func (d *Definition[T]) statusPart() Part[T] {
	part := *d.Status
	part.Ignores = append([]string{"spec"}, part.Ignores...)
	part.Prepare = func(obj, old T) {
		structField(obj, "Spec").Set(structField(old, "Spec"))
		if d.Status.Prepare != nil {
			d.Status.Prepare(obj, old)
		}
	}
	return part
}

func (d *Definition[T]) partRules(name string, part Part[T], owners *ownership) Rules {
	return Rules{
		Prepare: func(ctx context.Context, obj, old Object) {
			part.Prepare(obj.(T), old.(T))
			if part.Stamp != nil {
				part.Stamp(obj.(T), old.(T), clock.From(ctx).Stamp())
			}
			dropClosed(obj, old)
			if name == "status" {
				obj.SetGeneration(old.GetGeneration())
			} else {
				d.countGeneration(obj, old)
			}
		},
		Validate: func(ctx context.Context, obj, old Object) field.ErrorList {
			at := newPlace()
			metadata := field.NewPath("metadata")
			at.add(apivalidation.ValidateObjectMetaAccessor(obj, !d.ClusterWide, anyPathSegment, metadata))
			at.add(apivalidation.ValidateObjectMetaAccessorUpdate(obj, old, metadata))
			if part.Validate != nil {
				part.Validate(at, obj.(T), old.(T))
			}
			at.ratchet(func(at place) {
				d.revalidate(at, old)
				if name == "status" && part.Validate != nil { // No status is refused for staying as it is.
					part.Validate(at, old.(T), old.(T))
				}
			})
			return at.finish(ctx)
		},
		FieldManager: owners.manager(name, part.Ignores...),
	}
}

// SpecChanged is the usual rule for Generation.
func SpecChanged[T Object](obj, old T) bool {
	return !same(structField(obj, "Spec").Addr().Interface(), structField(old, "Spec").Addr().Interface())
}

// same compares by meaning: 1000m is 1, and an empty list is no list.
func same(a, b any) bool { return equality.Semantic.DeepEqual(a, b) }

func structField(obj Object, name string) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName(name)
}

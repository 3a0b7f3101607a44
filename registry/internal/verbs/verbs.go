package verbs

import (
	"fmt"
	"log/slog"
	"net/netip"
	"runtime/debug"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/crd"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Verbs is what one API server needs to carry out requests.
type Verbs struct {
	Store       *store.Store
	Admission   *admission.Chain
	Guard       *access.Guard
	Definitions *crd.Definitions
	ServiceCIDR netip.Prefix
	Logger      *slog.Logger
}

// Catalog returns the kinds that are served now.
func (v *Verbs) Catalog() *kinds.Catalog { return v.Definitions.Catalog() }

// Target is what a URL names: a collection, an object, or one of its subresources.
type Target struct {
	Kind                         *kinds.Kind
	Namespace, Name, Subresource string
}

// View returns the kind that the request and its answer are written in.
func (t Target) View() *kinds.Kind {
	if t.Subresource == "scale" {
		return kinds.ScaleKind()
	}
	if action := t.Kind.Actions[t.Subresource]; action != nil {
		return action
	}
	return t.Kind
}

// rules are those by which the stored object may change through this URL.
func (t Target) rules() kinds.Rules {
	if part, found := t.Kind.Parts[t.Subresource]; found {
		return part
	}
	return t.Kind.Rules
}

// createsOnUpdate reports whether a PUT creates a missing object. If a kind allows that, so does its status.
func (t Target) createsOnUpdate() bool { return t.Kind.CreateOnUpdate && t.View() == t.Kind }

func (t Target) key() string { return t.Kind.Key(t.Namespace, t.Name) }

func (t Target) notFound() error { return apierrors.NewNotFound(t.Kind.GroupResource(), t.Name) }

func (t Target) conflict(reason error) error {
	return apierrors.NewConflict(t.Kind.GroupResource(), t.Name, reason)
}

// Write is a request to create, update or patch.
type Write struct {
	Target
	Body      []byte
	MediaType string
	Options   runtime.Object // as the client gave them, for admission

	DryRun          bool
	Manager         string // who will own the fields that it sets
	FieldValidation string
	Force           bool // an apply takes fields from their owners
}

// Result is what a write led to.
type Result struct {
	Object   kinds.Object // nil if a Status is the whole answer
	Created  bool
	Removed  bool
	Revision int64 // 0 if nothing was written
}

// Recover turns a panic into an error, so that a fault in one request does not end the program that hosts the server.
func (v *Verbs) Recover(where string, do func() error) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			v.Logger.Error("panic", "in", where, "value", recovered, "stack", string(debug.Stack()))
			err = apierrors.NewInternalError(fmt.Errorf("panic: %v", recovered))
		}
	}()
	return do()
}

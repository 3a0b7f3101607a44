package kinds

import (
	"context"
	"errors"
	"net/netip"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The types in this file are for the few kinds whose life is more than being stored, changed and removed.
// Their functions only work out what should happen. Package verbs commits it, and may ask again after a conflict.

// Deletion is what a kind adds to the rule that an object stays until its finalizers are gone. Each field is optional.
type Deletion struct {
	// GracePeriod returns the seconds that an object gets to shut down, given those that the request asks for, if any.
	GracePeriod func(obj Object, asked *int64) int64
	// Begin is set if every object must be cleaned up after. It is called once the object has its deletionTimestamp.
	Begin func(Object, *metav1.DeleteOptions)
	// Pending reports whether the object waits for something that metadata.finalizers does not list.
	Pending func(Object) bool
	// NoDependents is set if the garbage collector does not watch the kind, and so would never take a finalizer off.
	NoDependents bool
	// OrphanWarning goes to a client that names no propagation policy.
	OrphanWarning string
}

// Allocation gives objects values that must be unique in the cluster, which no rule about one object can ensure.
// Each value is a key of its own, a claim, created in the object's transaction on condition that it is absent.
// So no two objects get the same one, however many API servers there are.
type Allocation struct {
	// Assign fills in the values that are blank, and refuses those that are taken. For a create, old is nil.
	Assign func(cluster Cluster, obj, old Object) error
	// Claims returns the keys that an object holds, with their values.
	Claims func(Object) map[string][]byte
}

// Command is what posting an object of a kind does to another, its subject, of the same namespace and name.
type Command struct {
	Subject schema.GroupVersionResource
	// Check, if set, refuses a command that is wrong in itself, whether or not its subject exists.
	Check func(command Object) error
	// Run changes the subject in place.
	Run func(ctx context.Context, cluster Cluster, command, subject Object) (Effect, error)
}

// Effect is what a command does besides changing its subject.
type Effect struct {
	Delete  *metav1.DeleteOptions // set if the subject is then to be deleted
	Updates []Object              // for the same transaction, each with the resourceVersion at which it was read
}

// Cluster is what a rule may know besides its own object.
type Cluster struct {
	ServiceCIDR netip.Prefix
	DryRun      bool // nothing will be stored
	// Claimed reports whether a claim's key exists, as far as this server has heard.
	Claimed func(key string) bool
	// List returns copies of the current objects of a built-in kind in a namespace. It takes a quorum.
	List func(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]Object, error)
}

// Parent is an object whose deletion takes others with it: their namespace, or the definition of their kind.
// Whoever empties it looks only once, so a create must not commit after the parent has been marked.
type Parent struct {
	Kind *Kind
	Name string
	// Check refuses a new object of the given name, unless the parent takes more. The parent is nil if it is gone.
	Check func(parent Object, name string) error
}

// ErrDefinitionTerminating is why a custom object may not be created.
var ErrDefinitionTerminating = errors.New("create not allowed while custom resource definition is terminating")

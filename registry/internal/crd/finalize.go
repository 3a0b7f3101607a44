package crd

import (
	"context"
	"errors"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// sweepTime is how long a CRD waits for its objects before it looks at itself and at them again.
const sweepTime = 5 * time.Second

// beginDeletion keeps a CRD until its objects are gone, which could not be deleted without it.
func beginDeletion(obj kinds.Object, _ *metav1.DeleteOptions) {
	c := obj.(*crd)
	if !apihelpers.CRDHasFinalizer(c, apiextensionsv1.CustomResourceCleanupFinalizer) {
		c.Finalizers = append(c.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer)
	}
	setCondition(c, apiextensionsv1.Terminating, true, "InstanceDeletionPending",
		"the definition is marked for deletion, and its objects will be deleted first")
}

// asParent keeps new objects of a kind from slipping in behind the deletion of the CRD that defines it.
func asParent(c *crd, kind *kinds.Kind) *kinds.Parent {
	return &kinds.Parent{Kind: crdKind(), Name: c.Name, Check: func(current kinds.Object, name string) error {
		switch {
		case current == nil || current.GetUID() != c.UID:
			return apierrors.NewNotFound(crdKind().GroupResource(), c.Name)
		case current.GetDeletionTimestamp() != nil:
			return apierrors.NewForbidden(kind.GroupResource(), name, kinds.ErrDefinitionTerminating)
		}
		return nil
	}}
}

func awaitsCleanup(c *crd) bool {
	return c != nil && c.DeletionTimestamp != nil && apihelpers.CRDHasFinalizer(c, apiextensionsv1.CustomResourceCleanupFinalizer)
}

// finalize lets a deleted CRD go only after its objects, which nobody could reach without it. Those may
// have finalizers of their own, so this can take for ever.
func (d *Definitions) finalize(ctx context.Context, name string, uid types.UID, deleteAll func(context.Context, *kinds.Kind) error) {
	for c := d.find(name, uid); awaitsCleanup(c) && ctx.Err() == nil; c = d.find(name, uid) {
		if err := d.sweep(ctx, c, deleteAll); err != nil {
			d.logger.Debug("deleting a CRD", "name", name, "error", err)
			select {
			case <-time.After(retryTime):
			case <-ctx.Done():
			}
		}
	}
}

// sweep makes one attempt, and says in the Terminating condition how far it got.
func (d *Definitions) sweep(ctx context.Context, c *crd, deleteAll func(context.Context, *kinds.Kind) error) error {
	r := d.current().resources[c.Name]
	if r == nil {
		return d.release(ctx, c, "NeverEstablished", "resource was never established")
	}
	// In the storage version, most objects need no webhook.
	kind := r.storage.kind
	if err := deleteAll(ctx, kind); err != nil {
		return errors.Join(err, d.report(ctx, c, "InstanceDeletionFailed", "could not issue all deletes: "+err.Error()))
	}
	if d.store.Count(kind.Prefix) > 0 {
		if err := d.report(ctx, c, "InstanceDeletionInProgress", "CustomResource deletion is in progress"); err != nil {
			return err
		}
		d.awaitEmpty(ctx, kind.Prefix)
	}
	if left, err := d.store.List(ctx, kind.Prefix); err != nil || len(left.Entries) > 0 {
		return err
	}
	return d.release(ctx, c, "InstanceDeletionCompleted", "removed all instances")
}

func (d *Definitions) awaitEmpty(ctx context.Context, prefix string) {
	ctx, cancel := context.WithTimeout(ctx, sweepTime)
	defer cancel()
	for changed := d.store.Changed(prefix); d.store.Count(prefix) > 0; changed = d.store.Changed(prefix) {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (d *Definitions) report(ctx context.Context, c *crd, reason, message string) error {
	next := editable(c)
	setCondition(next, apiextensionsv1.Terminating, true, reason, message)
	if equality.Semantic.DeepEqual(next.Status, c.Status) {
		return nil
	}
	return d.write(ctx, next)
}

func (d *Definitions) release(ctx context.Context, c *crd, reason, message string) error {
	next := editable(c)
	setCondition(next, apiextensionsv1.Terminating, false, reason, message)
	apihelpers.CRDRemoveFinalizer(next, apiextensionsv1.CustomResourceCleanupFinalizer)
	return d.write(ctx, next)
}

package loop

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Counts declares, during a controller's setup, that it decides by counting what is in a cache. A write that
// timed out may still have happened, so after such a failure no key is reconciled until that cache has caught up.
func Counts[T Object](c *Controller, i Informer[T]) Informer[T] {
	c.doubt.caches = append(c.doubt.caches, i.informer)
	return i
}

// doubt records that some caches may lack a write of their own controller's.
type doubt struct {
	caches []*informer
	mu     sync.Mutex
	raised bool
}

func (d *doubt) guard(ctx context.Context, reconcile func() error) error {
	if err := d.dispel(ctx); err != nil {
		return err
	}
	err := reconcile()
	if uncertain(err) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.raised = true
	}
	return err
}

func (d *doubt) dispel(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.raised {
		return nil
	}
	for _, i := range d.caches {
		if err := i.CatchUp(ctx); err != nil {
			return err
		}
	}
	d.raised = false
	return nil
}

// uncertain is true unless every part of the error is the server's word that it changed nothing.
func uncertain(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.ContainsFunc(joined.Unwrap(), uncertain)
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status.Status().Code >= http.StatusInternalServerError
	}
	return err != nil
}

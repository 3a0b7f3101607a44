package loop

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// RequireFresh declares, during a controller's setup, that it decides by counting what is in a cache. A write
// that timed out may still have happened, so after such a failure no key is reconciled until the cache has caught up.
func RequireFresh[T Object](c *Controller, i Informer[T]) Informer[T] {
	c.staleness.caches = append(c.staleness.caches, i.informer)
	return i
}

// staleness records that some caches may lack a write of their own controller's.
type staleness struct {
	caches    []*informer
	mu        sync.Mutex // held while they catch up, so that all workers wait
	suspected bool
}

// guard runs a reconcile, after catching up if an earlier one left its write in doubt.
func (s *staleness) guard(ctx context.Context, reconcile func() error) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	err := reconcile()
	if uncertain(err) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.suspected = true
	}
	return err
}

func (s *staleness) catchUp(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.suspected {
		return nil
	}
	for _, i := range s.caches {
		if err := i.CatchUp(ctx); err != nil {
			return err
		}
	}
	s.suspected = false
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

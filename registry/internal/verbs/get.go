package verbs

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Get returns an object. With no resourceVersion it is the latest, which takes a quorum to know. With one it is
// whatever the cache holds, provided that the cache is no older than that; so "0" always gets an answer.
func (v *Verbs) Get(ctx context.Context, t Target, resourceVersion string) (item *decoded.Item, err error) {
	var entry *store.Entry
	if resourceVersion == "" {
		entry, err = v.Store.Get(ctx, t.key())
	} else if _, err = v.reach(ctx, resourceVersion); err == nil {
		entry = v.Store.Cached(t.key())
	}
	switch {
	case err != nil:
		return nil, err
	case entry == nil:
		return nil, t.notFound()
	}
	return decoded.Read(ctx, t.Kind, entry)
}

func parseRevision(resourceVersion string) (int64, error) {
	revision, err := strconv.ParseUint(resourceVersion, 10, 63)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("invalid resource version: %q is not one that the server gave out", resourceVersion))
	}
	return int64(revision), nil
}

// reach waits a little for the cache to get to a resourceVersion, which the client may have from another server.
func (v *Verbs) reach(ctx context.Context, resourceVersion string) (int64, error) {
	revision, err := parseRevision(resourceVersion)
	if err != nil {
		return 0, err
	}
	if err = v.Store.Await(ctx, revision, catchUpTime); errors.Is(err, store.ErrBehind) {
		tooLarge := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", revision, v.Store.Revision()), 1)
		tooLarge.ErrStatus.Details.Causes = []metav1.StatusCause{
			{Type: metav1.CauseTypeResourceVersionTooLarge, Message: "Too large resource version"},
		}
		return 0, tooLarge
	}
	return revision, err
}

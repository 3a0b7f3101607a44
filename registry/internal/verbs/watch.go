package verbs

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

const (
	bookmarkInterval = time.Minute
	// lastBookmark is how long before a watch times out it gets a bookmark, for its successor to start from.
	lastBookmark = 2 * time.Second
)

// Event is one step of a watch. A bookmark has no item: it says that nothing was missed up to a revision.
type Event struct {
	Type     watch.EventType
	Item     *decoded.Item
	Revision int64
	// EndsInitial marks the bookmark after the objects that existed when the watch began.
	EndsInitial bool
}

// Watch is a place in the history of some objects. It is only a number, which is why a client can
// take a broken watch up again on any server.
type Watch struct {
	verbs     *Verbs
	selector  *selector
	after     int64
	initial   []Event
	resumed   bool
	bookmarks bool
}

// Watch finds where a watch begins: after a resourceVersion, or with the objects as they are now.
func (v *Verbs) Watch(ctx context.Context, t Target, options *internalversion.ListOptions) (*Watch, error) {
	s, err := newSelector(t, options)
	if err != nil {
		return nil, err
	}
	w := &Watch{verbs: v, selector: s, bookmarks: options.AllowWatchBookmarks}
	switch version := options.ResourceVersion; {
	case ptr.Deref(options.SendInitialEvents, false):
		err = w.listFirst(ctx, t, options)
	case version == "":
		w.after, err = v.Store.Confirm(ctx)
	case version == "0":
		w.after = v.Store.Revision()
	default:
		w.after, err = parseRevision(version)
		w.resumed = true
	}
	return w, err
}

func (w *Watch) listFirst(ctx context.Context, t Target, options *internalversion.ListOptions) error {
	whole := *options
	whole.Limit, whole.Continue = 0, ""
	list, err := w.verbs.List(ctx, t, &whole)
	if err != nil {
		return err
	}
	if w.after, err = parseRevision(list.ResourceVersion); err != nil {
		return err
	}
	for _, item := range list.Items {
		w.initial = append(w.initial, Event{Type: watch.Added, Item: item})
	}
	if w.bookmarks {
		w.initial = append(w.initial, Event{Type: watch.Bookmark, Revision: w.after, EndsInitial: true})
	}
	return nil
}

// Run sends events, in order of revision, until ctx ends, the kind goes away or the place in history is forgotten.
func (w *Watch) Run(ctx context.Context, send func([]Event) error) error {
	st, prefix := w.verbs.Store, w.selector.prefix
	// The cache may remember what etcd has compacted. To rely on that would work on one server and not the next.
	if w.resumed && st.LastChange(prefix) > w.after && st.Compacted(ctx, w.after) {
		return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (etcd has compacted it)", w.after))
	}
	if err := send(w.initial); err != nil {
		return err
	}
	w.initial = nil
	bookmark := time.NewTimer(untilBookmark(ctx))
	defer bookmark.Stop()
	for due := false; ; {
		changed, redefined, served := w.signals()
		events, err := w.next(ctx)
		if due && err == nil {
			events = append(events, Event{Type: watch.Bookmark, Revision: w.after})
		}
		if len(events) > 0 {
			if err := send(events); err != nil {
				return err
			}
		}
		if due = false; err != nil || !served {
			return err
		}
		select {
		case <-changed:
		case <-redefined:
		case <-bookmark.C:
			due = w.bookmarks
			bookmark.Reset(untilBookmark(ctx))
		case <-st.Stopped():
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func untilBookmark(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) > lastBookmark {
		return min(bookmarkInterval, time.Until(deadline)-lastBookmark)
	}
	return bookmarkInterval
}

// signals returns what to wait for. It comes before the history is read, so that no change falls between the two.
func (w *Watch) signals() (changed, redefined <-chan struct{}, served bool) {
	s := w.selector
	changed = w.verbs.Store.Changed(s.prefix)
	if !s.kind.Custom {
		return changed, nil, true
	}
	redefined = w.verbs.Definitions.Changed()
	kind := w.verbs.Catalog().Find(s.kind.GVR())
	if kind != nil {
		s.kind = kind
	}
	return changed, redefined, kind != nil
}

// next returns the events since the last call. After an error, they are those before it.
func (w *Watch) next(ctx context.Context) ([]Event, error) {
	changes, reached, err := w.verbs.Store.Events(w.selector.prefix, w.after)
	if err != nil {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", w.after, reached))
	}
	var events []Event
	for _, change := range changes {
		if !w.selector.wantsKey(change.Entry.Key) {
			continue
		}
		event, err := w.translate(ctx, change)
		if err != nil {
			return events, err
		}
		if event.Item != nil {
			events = append(events, event)
		}
	}
	w.after = reached
	return events, nil
}

// translate tells a change as this watcher sees it: an object that comes to match its selector is added,
// and one that stops matching is deleted, though etcd saw two updates.
func (w *Watch) translate(ctx context.Context, change store.Event) (Event, error) {
	current, err := w.match(ctx, change.Entry)
	switch {
	case err != nil:
		return Event{}, err
	case change.Deleted:
		return Event{Type: watch.Deleted, Item: current}, nil
	case change.Previous == nil:
		return Event{Type: watch.Added, Item: current}, nil
	case current != nil && !w.selector.looksInside():
		return Event{Type: watch.Modified, Item: current}, nil
	}
	previous, err := w.match(ctx, change.Previous)
	switch {
	case err != nil, previous == nil:
		return Event{Type: watch.Added, Item: current}, err
	case current != nil:
		return Event{Type: watch.Modified, Item: current}, nil
	}
	gone, err := w.match(ctx, change.Previous.At(change.Entry.Revision))
	return Event{Type: watch.Deleted, Item: gone}, err
}

func (w *Watch) match(ctx context.Context, entry *store.Entry) (*decoded.Item, error) {
	items, err := w.selector.choose(ctx, entry)
	if len(items) == 0 {
		return nil, err
	}
	return items[0], err
}

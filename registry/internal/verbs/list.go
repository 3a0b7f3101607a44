package verbs

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// scanSize is the fewest entries that are looked through at a time for the ones that match a selector.
const scanSize = 500

// List is objects in order of key, all as of one revision. A watch from there misses nothing and repeats nothing.
type List struct {
	metav1.ListMeta
	Items []*decoded.Item
}

// A cursor is what a continue token holds. The server remembers nothing between pages: it reads on from a key,
// at the revision of the first page, for as long as etcd keeps that revision.
type cursor struct {
	Revision int64  `json:"rv"` // anyRevision for the latest
	From     string `json:"start"`
}

const anyRevision = -1

func (c cursor) token() string {
	data, _ := json.Marshal(c) // A number and a string can always be encoded.
	return base64.RawURLEncoding.EncodeToString(data)
}

func parseCursor(token string) (c cursor, err error) {
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(data, &c) != nil || c.From == "" || c.Revision == 0 || c.Revision < anyRevision {
		return c, apierrors.NewBadRequest("continue key is not valid: it is not a token that this server gave out")
	}
	return c, nil
}

// List returns the objects that match, or one page of them.
func (v *Verbs) List(ctx context.Context, t Target, options *internalversion.ListOptions) (*List, error) {
	s, err := newSelector(t, options)
	if err != nil {
		return nil, err
	}
	version, limit := options.ResourceVersion, max(options.Limit, 0)
	if options.Continue != "" {
		return v.nextPage(ctx, s, options)
	}
	if version == "" {
		page, err := v.Store.List(ctx, s.prefix)
		if err != nil {
			return nil, err
		}
		return v.fill(ctx, s, page, limit)
	}
	revision, err := v.reach(ctx, version)
	switch {
	case err != nil:
		return nil, err
	case revision == 0:
		limit = 0 // Later pages would need etcd, and this client wants an answer without it.
	case options.ResourceVersionMatch == metav1.ResourceVersionMatchExact, options.ResourceVersionMatch == "" && limit > 0:
		list, err := v.fromEtcd(ctx, s, cursor{Revision: revision}, limit)
		if errors.Is(err, store.ErrCompacted) {
			return nil, apierrors.NewResourceExpired("The resourceVersion for the provided list is too old.")
		}
		return list, err
	}
	return v.fill(ctx, s, v.Store.CachedList(s.prefix), limit)
}

func (v *Verbs) nextPage(ctx context.Context, s *selector, options *internalversion.ListOptions) (*List, error) {
	at, err := parseCursor(options.Continue)
	if err != nil {
		return nil, err
	}
	if options.ResourceVersion != "" && options.ResourceVersion != "0" {
		return nil, apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
	}
	if at.Revision > v.Store.Revision() {
		if _, err := v.reach(ctx, formatRevision(at.Revision)); err != nil {
			return nil, err
		}
	}
	list, err := v.fromEtcd(ctx, s, at, max(options.Limit, 0))
	if errors.Is(err, store.ErrCompacted) {
		expired := apierrors.NewResourceExpired("The provided continue parameter is too old to display a consistent list result. " +
			"List again from the start, or go on with the token in this answer and accept that the pages may disagree.")
		expired.ErrStatus.Continue = cursor{Revision: anyRevision, From: at.From}.token()
		return nil, expired
	}
	return list, err
}

func (v *Verbs) fromEtcd(ctx context.Context, s *selector, at cursor, limit int64) (*List, error) {
	page, err := v.Store.Range(ctx, s.prefix, s.prefix+at.From, max(at.Revision, 0), limit)
	if err != nil {
		return nil, err
	}
	return v.fill(ctx, s, page, limit)
}

// fill takes matching objects from a page, and from those that follow it in etcd, until it has limit of them.
func (v *Verbs) fill(ctx context.Context, s *selector, page store.Page, limit int64) (*List, error) {
	list := &List{ListMeta: metav1.ListMeta{ResourceVersion: formatRevision(page.Revision)}}
	for len(page.Entries) > 0 {
		batch, room := page.Entries, int(limit)-len(list.Items)
		if limit > 0 {
			batch = batch[:min(len(batch), max(room, scanSize))]
		}
		items, err := s.choose(ctx, batch...)
		if err != nil {
			return nil, err
		}
		if limit > 0 && len(items) >= room {
			list.Items = append(list.Items, items[:room]...)
			list.leaveOff(s, page, items[room-1].Key)
			break
		}
		list.Items, page.Entries = append(list.Items, items...), page.Entries[len(batch):]
		if len(page.Entries) == 0 && page.Remaining > 0 {
			if page, err = v.Store.Range(ctx, s.prefix, batch[len(batch)-1].Key+"\x00", page.Revision, scanSize); err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}

// leaveOff says where the next page starts, if anything follows the last key.
func (l *List) leaveOff(s *selector, page store.Page, last string) {
	read := 1 + slices.IndexFunc(page.Entries, func(entry *store.Entry) bool { return entry.Key == last })
	remaining := int64(len(page.Entries)-read) + page.Remaining
	if remaining == 0 {
		return
	}
	l.Continue = cursor{Revision: page.Revision, From: strings.TrimPrefix(last, s.prefix) + "\x00"}.token()
	if s.everything() { // Otherwise it would take decoding them all to count.
		l.RemainingItemCount = &remaining
	}
}

package store

import (
	"context"
	"errors"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// cacheTime is how long a request waits for the cache before it makes do without.
const cacheTime = 500 * time.Millisecond

// Page is some entries in order of key, as of one revision.
type Page struct {
	Entries   []*Entry
	Revision  int64
	Remaining int64 // how many more lie under the prefix
}

// Get returns a key's current entry, or nil. It takes a quorum.
func (s *Store) Get(ctx context.Context, key string) (*Entry, error) {
	revision, err := s.Confirm(ctx)
	if err != nil {
		return nil, err
	}
	if s.Await(ctx, revision, cacheTime) == nil {
		return s.Cached(key), nil
	}
	page, err := s.Range(ctx, key, key, 0, 1)
	if err != nil || len(page.Entries) == 0 || page.Entries[0].Key != key {
		return nil, err
	}
	return page.Entries[0], nil
}

// List returns the current entries under a prefix. It takes a quorum.
func (s *Store) List(ctx context.Context, prefix string) (Page, error) {
	revision, err := s.Confirm(ctx)
	if err != nil {
		return Page{}, err
	}
	if s.Await(ctx, revision, cacheTime) == nil {
		return s.CachedList(prefix), nil
	}
	return s.Range(ctx, prefix, prefix, 0, 0)
}

// Range reads from etcd itself: up to limit entries under a prefix, starting at the key from, as they
// were at a revision. Zero means no limit, and the current revision.
func (s *Store) Range(ctx context.Context, prefix, from string, revision, limit int64) (Page, error) {
	var answer *clientv3.GetResponse
	err := retry(ctx, quorumTimeout, func(ctx context.Context) (err error) {
		answer, err = s.etcd.Get(ctx, from, clientv3.WithRange(clientv3.GetPrefixRangeEnd(prefix)),
			clientv3.WithRev(revision), clientv3.WithLimit(limit))
		return err
	})
	if err != nil {
		return Page{}, translate(err)
	}
	page := Page{Revision: revision, Remaining: answer.Count - int64(len(answer.Kvs))}
	if revision == 0 {
		page.Revision = answer.Header.Revision
	}
	for _, kv := range answer.Kvs {
		page.Entries = append(page.Entries, entryOf(kv))
	}
	return page, nil
}

// Compacted reports whether etcd is known to have dropped a revision. It needs no quorum.
func (s *Store) Compacted(ctx context.Context, revision int64) bool {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	_, err := s.etcd.Get(ctx, receiptPrefix, clientv3.WithRev(revision), clientv3.WithSerializable())
	return errors.Is(translate(err), ErrCompacted)
}

// Sync brings the cache up to date with every write acknowledged so far. It takes a quorum.
func (s *Store) Sync(ctx context.Context) error {
	revision, err := s.Confirm(ctx)
	if err != nil {
		return err
	}
	return s.Await(ctx, revision, quorumTimeout)
}

// Await waits up to limit for the cache to reach a revision.
func (s *Store) Await(ctx context.Context, revision int64, limit time.Duration) error {
	if s.Revision() >= revision {
		return nil
	}
	timeout := time.After(limit)
	for advanced := s.cache.advanced.Next(); s.Revision() < revision; advanced = s.cache.advanced.Next() {
		if s.frozen() {
			return ErrBehind
		}
		select {
		case <-advanced:
		case <-timeout:
			return ErrBehind
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

package store

import "sort"

// The methods in this file read the cache as it is. They never wait and need no quorum, so their
// answers may be out of date.

// Revision returns the revision that the cache has reached.
func (s *Store) Revision() int64 {
	s.cache.mu.RLock()
	defer s.cache.mu.RUnlock()
	return s.cache.revision
}

// Cached returns a key's entry, or nil.
func (s *Store) Cached(key string) *Entry {
	s.cache.mu.RLock()
	defer s.cache.mu.RUnlock()
	found, _ := s.cache.entries.Get(item{key: key})
	return found.entry
}

// CachedList returns the entries under a prefix.
func (s *Store) CachedList(prefix string) Page {
	s.cache.mu.RLock()
	defer s.cache.mu.RUnlock()
	page := Page{Revision: s.cache.revision}
	s.cache.each(prefix, func(entry *Entry) { page.Entries = append(page.Entries, entry) })
	return page
}

// Count returns the number of keys under a prefix.
func (s *Store) Count(prefix string) (n int) {
	s.cache.mu.RLock()
	defer s.cache.mu.RUnlock()
	s.cache.each(prefix, func(*Entry) { n++ })
	return n
}

// LastChange returns a revision since which nothing has changed in the prefix's shard.
func (s *Store) LastChange(prefix string) int64 {
	sh := s.cache.readShard(prefix)
	defer s.cache.mu.RUnlock()
	return sh.revision()
}

// Changed returns a channel that is closed at the next change in the prefix's shard.
func (s *Store) Changed(prefix string) <-chan struct{} {
	sh := s.cache.readShard(prefix)
	defer s.cache.mu.RUnlock()
	return sh.changed.Next()
}

// Events returns the changes in the prefix's shard after a revision, and the revision to go on from.
// Watchers share the one history and each keeps only its place in it, so a slow one holds nobody up:
// it gets ErrCompacted once its place has been forgotten.
func (s *Store) Events(prefix string, after int64) ([]Event, int64, error) {
	sh := s.cache.readShard(prefix)
	defer s.cache.mu.RUnlock()
	if after < sh.compacted {
		return nil, sh.compacted, ErrCompacted
	}
	first := sort.Search(len(sh.history), func(i int) bool { return sh.history[i].Entry.Revision > after })
	return sh.history[first:], max(after, s.cache.revision), nil
}

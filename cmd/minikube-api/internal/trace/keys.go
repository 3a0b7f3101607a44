package trace

import "slices"

// Writers returns who wrote each of the revisions, of those that the timeline remembers.
func (h *history) Writers(revisions []int64) map[int64]string {
	writers := map[int64]string{}
	for _, e := range h.all(func(e *entry) bool { return e.kind == request && slices.Contains(revisions, e.revision) }) {
		writers[e.revision] = shortUser(e.who)
	}
	return writers
}

// Deletions returns the revisions at which each key was deleted, in order. etcd keeps a deleted key's past, but
// gives it only to those who know at which revision to look.
func (h *history) Deletions() map[string][]int64 {
	deletions := map[string][]int64{}
	for _, e := range h.all(func(e *entry) bool { return e.kind == event && e.verb == "DELETED" }) {
		// Every API server tells of each.
		if i, known := slices.BinarySearch(deletions[e.object], e.revision); !known {
			deletions[e.object] = slices.Insert(deletions[e.object], i, e.revision)
		}
	}
	return deletions
}

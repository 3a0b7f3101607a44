package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	clientv3 "go.etcd.io/etcd/client/v3"
)

func TestReadsAreCurrentThoughTheCacheIsNot(t *testing.T) {
	f := start(t)
	f.Freeze(true)
	revision := f.rivalPuts(keyA + "a")
	if f.Cached(keyA+"a") != nil || len(f.CachedList(things).Entries) > 0 {
		t.Error("the frozen cache has moved")
	}
	if entry, err := f.Get(t.Context(), keyA+"a"); entry == nil || entry.Revision != revision {
		t.Errorf("Get = %v, %v", entry, err)
	}
	if entry, err := f.Get(t.Context(), keyA); entry != nil || err != nil {
		t.Errorf("Get of a prefix of a key = %v, %v", entry, err)
	}
	if page, err := f.List(t.Context(), things); len(page.Entries) != 1 || page.Revision < revision {
		t.Errorf("List = %v, %v", page, err)
	}
	if err := f.Sync(t.Context()); !errors.Is(err, ErrBehind) {
		t.Errorf("Sync = %v, want %v", err, ErrBehind)
	}
}

func TestAReaderDoesNotJoinARoundUnderWay(t *testing.T) {
	f := start(t)
	var written int64
	later := make(chan *round)
	f.OnGet(func() { // The first round has its answer.
		written = f.rivalPuts(keyA)
		later <- f.rounds.join()
	})
	f.rounds.join()
	round := <-later
	if <-round.done; round.err == nil && round.revision < written {
		t.Errorf("a reader who came after revision %d was told %d", written, round.revision)
	}
}

func TestACommitWaitsForTheCache(t *testing.T) {
	f := start(t)
	for i := range 20 {
		began := time.Now()
		revision := f.mustCommit(create(things + fmt.Sprint(i)))
		if f.Revision() < revision && time.Since(began) < cacheTime {
			t.Fatalf("Commit returned revision %d with the cache at %d", revision, f.Revision())
		}
	}
}

func TestPagesAreOfOneRevisionUntilItIsCompacted(t *testing.T) {
	f := start(t)
	revision := f.mustCommit(create(keyA), create(keyB))
	f.rivalDeletes(keyB)
	page, err := f.Range(t.Context(), things, things, revision, 1)
	if err != nil || page.Entries[0].Key != keyA || page.Remaining != 1 || f.Compacted(t.Context(), revision) {
		t.Fatalf("Range = %+v, %v", page, err)
	}
	_, err = f.rival.Compact(t.Context(), revision+1)
	f.check(err)
	if _, err := f.Range(t.Context(), things, keyB, revision, 1); !errors.Is(err, ErrCompacted) || !f.Compacted(t.Context(), revision) {
		t.Errorf("Range = %v, want %v", err, ErrCompacted)
	}
}

func TestHistoryHasEveryWritersChangesOnceAndInOrder(t *testing.T) {
	f := start(t)
	before, changed, unrelated := f.Revision(), f.Changed(things), f.Changed("/registry/others/")
	f.mustCommit(create(keyA))
	f.Freeze(true) // The watch ends, and another takes over.
	f.rivalPuts(keyA)
	f.rivalDeletes(keyA)
	f.Freeze(false)
	f.reach(f.rivalPuts("/outside"))

	events, _, err := f.Events(things, before)
	f.check(err)
	var got []string
	for _, e := range events {
		got = append(got, fmt.Sprintf("+%d %s own=%t new=%t deleted=%t", e.Entry.Revision-before, e.Entry.Value, e.Entry.Own, e.Previous == nil, e.Deleted))
	}
	if diff := cmp.Diff([]string{
		"+1 ours own=true new=true deleted=false", "+2 theirs own=false new=false deleted=false", "+3 theirs own=false new=false deleted=true",
	}, got); diff != "" {
		t.Error(diff)
	}
	<-changed
	select {
	case <-unrelated:
		t.Error("a watcher of another resource was woken")
	default:
	}
}

func TestACacheThatMissedCompactedChangesStartsAfresh(t *testing.T) {
	f := start(t)
	before := f.mustCommit(create(keyA))
	f.reach(before)
	f.Freeze(true)
	f.rivalDeletes(keyA)
	f.rivalPuts(keyB)
	revision := f.rivalPuts(keyB)
	_, err := f.rival.Compact(t.Context(), revision)
	f.check(err)
	f.Freeze(false)
	f.reach(revision)
	if f.Cached(keyA) != nil || f.Cached(keyB) == nil {
		t.Errorf("the cache holds %v", f.CachedList(things).Entries)
	}
	// The old watch may have been handed the changes before the compaction. A watcher gets all of them, or an error.
	if events, _, err := f.Events(things, before); len(events) != 3 && !errors.Is(err, ErrCompacted) {
		t.Errorf("Events = %d of the 3 changes, and %v", len(events), err)
	}
}

func TestAFloodPushesOutOnlyItsOwnHistory(t *testing.T) {
	for name, flood := range map[string]struct{ events, size int }{
		"many":  {historyEvents + 1, 1},
		"large": {historyAlways + 1, historyBytes / historyAlways},
	} {
		s := &Store{cache: newCache()}
		s.cache.apply([]Event{{Entry: &Entry{Key: keyA, Revision: 1}}}, 1)
		value := []byte(strings.Repeat("x", flood.size))
		for i := range int64(flood.events) {
			s.cache.apply([]Event{{Entry: &Entry{Key: "/registry/events/a", Value: value, Revision: i + 2}}}, i+2)
		}
		if _, _, err := s.Events("/registry/events/", 1); !errors.Is(err, ErrCompacted) {
			t.Errorf("%s: from before the flood, Events = %v", name, err)
		}
		if events, _, err := s.Events("/registry/events/", 2); len(events) != flood.events-1 {
			t.Errorf("%s: from the oldest that is kept, Events = %d, %v", name, len(events), err)
		}
		if events, _, err := s.Events(things, 0); len(events) != 1 {
			t.Errorf("%s: of another resource, Events = %v, %v", name, events, err)
		}
	}
}

// A hungWatcher's first watch is silent, as one on a member that hangs is.
type hungWatcher struct {
	clientv3.Watcher
	hung bool
}

func (w *hungWatcher) Watch(ctx context.Context, key string, options ...clientv3.OpOption) clientv3.WatchChan {
	if !w.hung {
		w.hung, key = true, "/nothing"
	}
	return w.Watcher.Watch(ctx, key, options...)
}

func TestAWatchThatFallsSilentIsReplaced(t *testing.T) {
	f := startWith(t, func(client *clientv3.Client) { client.Watcher = &hungWatcher{Watcher: client.Watcher} })
	f.reach(f.rivalPuts(keyA))
	if f.Cached(keyA) == nil {
		t.Error("the cache missed the change")
	}
}

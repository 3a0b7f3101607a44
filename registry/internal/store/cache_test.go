package store

import (
	"errors"
	"strconv"
	"testing"
)

func TestCompactionForgetsHistoryAndThenUnwatchedShards(t *testing.T) {
	s := &Store{cache: newCache()}
	const gone, watched = "/registry/gone/a", "/registry/watched/a"
	for i, key := range []string{watched, gone, gone} {
		s.cache.apply([]Event{{Entry: &Entry{Key: key, Revision: int64(i + 1)}}}, int64(i+1))
	}
	s.cache.compact(2)
	if events, _, err := s.Events(gone, 2); len(events) != 1 || err != nil {
		t.Errorf("after the compaction come %v, %v", events, err)
	}
	for range 2 {
		changed := s.Changed(watched)
		s.cache.compact(3)
		<-changed
	}
	if len(s.cache.shards) != 1 {
		t.Errorf("the shards are %v", s.cache.shards)
	}
	if _, _, err := s.Events(watched, 1); err != nil {
		t.Errorf("a watcher that missed nothing gets %v", err)
	}
	if _, _, err := s.Events(gone, 2); !errors.Is(err, ErrCompacted) {
		t.Errorf("a watcher that missed a change gets %v", err)
	}
}

func TestOnlyRecentEntriesKeepTheirMemos(t *testing.T) {
	s := &Store{cache: newCache()}
	for i := range memoEvents + 1 {
		entry := &Entry{Key: things + strconv.Itoa(i), Revision: int64(i + 1)}
		entry.SetMemo(i)
		s.cache.apply([]Event{{Entry: entry}}, entry.Revision)
	}
	if first, second := s.Cached(things+"0").Memo(), s.Cached(things+"1").Memo(); first != nil || second != 1 {
		t.Errorf("the oldest memos are %v and %v", first, second)
	}
	if s.cache.dropMemos(0, 2); s.Cached(things+"1").Memo() != nil || s.Cached(things+"2").Memo() != 2 {
		t.Error("with time, not just the older memos go")
	}
}

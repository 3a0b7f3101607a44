package store

import (
	"bytes"
	"context"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/metadata"

	"github.com/minikubeapi/minikube-api/internal/doze"
)

const (
	registryPrefix = "/registry/"
	claimPrefix    = "/minikube-api/claims/" // keys that reserve something for an object, and are no objects themselves
	loadPage       = 5000
	watchStreams   = 5 // the most streams that can be left on hung members
)

func entryOf(kv *mvccpb.KeyValue) *Entry {
	return &Entry{Key: string(kv.Key), Value: kv.Value, Revision: kv.ModRevision}
}

// load copies etcd into the cache, all of it as of one revision.
func (s *Store) load(ctx context.Context) error {
	var entries []*Entry
	var revision int64
	for _, prefix := range []string{registryPrefix, claimPrefix} {
		for from := prefix; ; from = entries[len(entries)-1].Key + "\x00" {
			page, err := s.Range(ctx, prefix, from, revision, loadPage)
			if err != nil {
				return err
			}
			entries, revision = append(entries, page.Entries...), page.Revision
			if page.Remaining == 0 {
				break
			}
		}
	}
	s.cache.replace(entries, revision)
	return nil
}

// follow feeds the cache. Each watch starts right after the cache's revision, so whichever member
// serves it, no change is missed or seen twice.
func (s *Store) follow(ctx context.Context) {
	for live, stream := true, 0; live; live, stream = pause(ctx, retryPause), (stream+1)%watchStreams {
		if s.frozen() {
			continue
		}
		// etcd's client keeps a stream that a hung member never answered, and would put the next watch on it
		// too, unless their metadata differ.
		if compacted := s.watch(metadata.AppendToOutgoingContext(ctx, "stream", strconv.Itoa(stream))); compacted {
			_ = s.load(ctx) // If this fails, the next watch ends the same way and we try again.
		}
	}
}

// watch follows one member for as long as that works, and reports whether the cache fell too far behind.
func (s *Store) watch(ctx context.Context) (compacted bool) {
	var guard sync.WaitGroup
	defer guard.Wait()
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	guard.Go(func() { s.awaitStall(ctx); cancel() })

	// Every key is watched, not just ours: a write to any of them moves the revision that readers wait for.
	for answer := range s.etcd.Watch(ctx, "", clientv3.WithPrefix(), clientv3.WithRev(s.Revision()+1), clientv3.WithCreatedNotify()) {
		s.nowWatching()
		if answer.Err() != nil {
			return answer.CompactRevision != 0
		}
		if len(answer.Events) == 0 {
			continue
		}
		events := s.events(answer.Events)
		if !s.cache.apply(events, answer.Events[len(answer.Events)-1].Kv.ModRevision) {
			break
		}
		s.logEvents(ctx, events)
	}
	return false
}

// events keeps the changes that the cache holds.
func (s *Store) events(changes []*clientv3.Event) []Event {
	events := make([]Event, 0, len(changes))
	var signed int64
	for _, change := range changes {
		switch key := string(change.Kv.Key); {
		case strings.HasPrefix(key, s.receipts.prefix):
			signed = change.Kv.ModRevision
		case strings.HasPrefix(key, registryPrefix), strings.HasPrefix(key, claimPrefix):
			entry := &Entry{Key: key, Value: change.Kv.Value, Revision: change.Kv.ModRevision, Own: change.Kv.ModRevision == signed}
			if op, ok := s.writing.Load(key); ok && bytes.Equal(op.(*Op).Value, entry.Value) {
				entry.SetMemo(op.(*Op).Memo)
			}
			events = append(events, Event{Entry: entry, Deleted: change.Type == clientv3.EventTypeDelete})
		}
	}
	return events
}

func (s *Store) logEvents(ctx context.Context, events []Event) {
	if !s.logger.Enabled(ctx, slog.LevelDebug) {
		return
	}
	for _, event := range events {
		change := "MODIFIED"
		if event.Deleted {
			change = "DELETED"
		} else if event.Previous == nil {
			change = "ADDED"
		}
		s.logger.DebugContext(ctx, "event", "key", event.Entry.Key, "revision", event.Entry.Revision, "type", change)
	}
}

// awaitStall returns when etcd is ahead and the cache has stood still. A watch on a member that hangs
// or is cut off does not fail; it only falls silent.
func (s *Store) awaitStall(ctx context.Context) {
	var cached, confirmed int64
	for pause(ctx, time.Second) {
		doze.From(ctx).AwaitWaking(ctx) // No member of a cluster that dozes has had a fault.
		now := s.Revision()
		if now == cached && now < confirmed {
			return
		}
		cached = now
		confirmed, _ = s.Confirm(ctx)
	}
}

// Freeze stops the cache from following etcd, or lets it catch up again.
func (s *Store) Freeze(frozen bool) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	s.cache.frozen = frozen
}

func (s *Store) frozen() bool {
	s.cache.mu.RLock()
	defer s.cache.mu.RUnlock()
	return s.cache.frozen
}

package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/utils/ptr"
)

// Entry is the value of one key at one revision. Only its memo ever changes.
type Entry struct {
	Key      string
	Value    []byte
	Revision int64
	// Own is true if this server wrote the value, which is then known to be well formed.
	Own  bool
	memo atomic.Pointer[any]
}

// Memo returns what the writer or a reader has made of the value. It is nil at first, and may become nil again.
func (e *Entry) Memo() any { return ptr.Deref(e.memo.Load(), nil) }

// SetMemo shares what was made of the value with other readers.
func (e *Entry) SetMemo(memo any) { e.memo.Store(&memo) }

// At returns the same value and memo under a later revision, which is how a watch reports that it went away.
func (e *Entry) At(revision int64) *Entry {
	later := &Entry{Key: e.Key, Value: e.Value, Revision: revision, Own: e.Own}
	later.memo.Store(e.memo.Load())
	return later
}

// Store is one API server's view of etcd.
type Store struct {
	etcd     *clientv3.Client
	cache    *cache
	receipts receipts
	rounds   rounds
	writing  sync.Map // by key, the *Op in flight that has a memo
	logger   *slog.Logger

	running context.Context // ends when Run has returned
	stop    context.CancelFunc

	watching    chan struct{} // closed once the first watch is open
	nowWatching func()
}

// Open fills the cache from etcd. The name must differ from that of any other server on the same etcd.
func Open(ctx context.Context, etcd *clientv3.Client, name string, logger *slog.Logger) (*Store, error) {
	s := &Store{
		etcd:     etcd,
		cache:    newCache(),
		receipts: receipts{prefix: receiptPrefix + name + "/", run: rand.Text()[:8]},
		rounds:   rounds{wanted: make(chan struct{}, 1)},
		logger:   logger,
		watching: make(chan struct{}),
	}
	s.running, s.stop = context.WithCancel(context.Background())
	s.nowWatching = sync.OnceFunc(func() { close(s.watching) })
	if err := s.load(ctx); err != nil {
		return nil, fmt.Errorf("reading etcd: %w", err)
	}
	return s, nil
}

// Run keeps the cache current, and compacts etcd's history at the given interval, until ctx ends.
func (s *Store) Run(ctx context.Context, compactEvery time.Duration) {
	defer s.stop()
	var running sync.WaitGroup
	running.Go(func() { s.follow(ctx) })
	running.Go(func() { s.answerRounds(ctx) })
	running.Go(func() { s.compact(ctx, compactEvery) })
	running.Go(func() { s.dropMemos(ctx) })
	running.Wait()
}

// Stopped is closed when Run has returned.
func (s *Store) Stopped() <-chan struct{} { return s.running.Done() }

// Size returns the size of etcd's database file, in bytes.
func (s *Store) Size(ctx context.Context) (size int64, err error) {
	endpoints := s.etcd.Endpoints()
	if len(endpoints) == 0 {
		endpoints = []string{""} // The client of an embedded etcd finds its own way.
	}
	for _, endpoint := range endpoints {
		var status *clientv3.StatusResponse
		ctx, cancel := context.WithTimeout(ctx, attemptTime)
		status, err = s.etcd.Status(ctx, endpoint)
		cancel()
		if err == nil {
			return status.DbSize, nil
		}
	}
	return 0, err
}

// compact drops the history that is more than one interval old, from etcd and from the cache. Without it both would
// grow for ever.
func (s *Store) compact(ctx context.Context, every time.Duration) {
	for revision := s.Revision(); pause(ctx, every); revision = s.Revision() {
		ctx, cancel := context.WithTimeout(ctx, quorumTimeout)
		// Another server may have got there first, and after any other failure the next turn makes up for it.
		_, _ = s.etcd.Compact(ctx, revision)
		cancel()
		s.cache.compact(revision)
	}
}

func (s *Store) dropMemos(ctx context.Context) {
	for dropped, old := int64(0), s.Revision(); pause(ctx, memoTime); dropped, old = old, s.Revision() {
		s.cache.dropMemos(dropped, old)
	}
}

// pause waits, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

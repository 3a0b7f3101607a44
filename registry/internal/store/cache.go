package store

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/third_party/forked/golang/btree"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

// Each shard remembers this much of its past. A watcher that falls further behind must list again.
const (
	historyEvents = 10_000
	historyBytes  = 16 << 20
	historyAlways = 100 // events, whatever their size
	// Only the latest events keep their memos, which are as large as their values and have mostly been read by then.
	// The memo of a custom object holds on to its whole kind, too.
	memoEvents = 500
	memoTime   = 5 * time.Second
)

// Event is one change to one key.
type Event struct {
	Entry    *Entry // for a deletion, the last value at the revision of the deletion
	Previous *Entry // nil for a new key
	Deleted  bool
}

// cache is a copy of etcd as it was at one revision, with the changes that led there.
type cache struct {
	mu       sync.RWMutex
	revision int64
	loaded   int64 // what a new shard knows nothing before
	entries  *btree.BTree[item]
	shards   map[string]*shard
	advanced broadcast.Signal
	frozen   bool
}

// item repeats the key beside the entry, so that a search follows fewer pointers.
type item struct {
	key   string
	entry *Entry
}

// A shard is the keys under /registry/NAME/. Keeping histories apart means that a flood of Events
// neither wakes the watchers of Pods nor pushes their history out.
type shard struct {
	history   []Event // every change after the revision compacted
	compacted int64
	bytes     int
	changed   broadcast.Signal
	unused    atomic.Bool // it was empty at the last compaction, and has not been looked at since
}

func newCache() *cache {
	byKey := func(a, b item) bool { return a.key < b.key }
	return &cache{entries: btree.New(32, byKey), shards: map[string]*shard{}}
}

func shardName(key string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(key, "/registry/"), "/")
	return name
}

// shard finds or makes the shard of a key. The caller holds the write lock.
func (c *cache) shard(key string) *shard {
	name := shardName(key)
	if c.shards[name] == nil {
		c.shards[name] = &shard{compacted: c.loaded}
	}
	return c.shards[name]
}

// readShard takes the read lock, which the caller releases, and returns the shard of a key.
func (c *cache) readShard(key string) *shard {
	c.mu.RLock()
	sh := c.shards[shardName(key)]
	for ; sh == nil; sh = c.shards[shardName(key)] {
		c.mu.RUnlock()
		c.mu.Lock()
		c.shard(key)
		c.mu.Unlock()
		c.mu.RLock()
	}
	if sh.unused.Load() {
		sh.unused.Store(false)
	}
	return sh
}

// replace starts afresh from a full copy. What happened in between is unknown, so all history goes.
func (c *cache) replace(entries []*Entry, revision int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Clear(false)
	for _, entry := range entries {
		c.entries.ReplaceOrInsert(item{entry.Key, entry})
	}
	c.revision, c.loaded = revision, revision
	for _, sh := range c.shards {
		sh.history, sh.bytes, sh.compacted = nil, 0, revision
		sh.changed.Notify()
	}
	c.advanced.Notify()
}

// apply moves the cache forward by some whole revisions, unless it is frozen. It fills in what each event replaced.
func (c *cache) apply(events []Event, revision int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.frozen {
		return false
	}
	for i := range events {
		event := &events[i]
		key := event.Entry.Key
		if event.Deleted {
			last, found := c.entries.Delete(item{key: key})
			if !found {
				continue
			}
			event.Previous, event.Entry = last.entry, last.entry.At(event.Entry.Revision)
		} else {
			last, _ := c.entries.ReplaceOrInsert(item{key, event.Entry})
			event.Previous = last.entry
		}
		c.shard(key).remember(*event)
	}
	c.revision = revision
	c.advanced.Notify()
	return true
}

func (sh *shard) remember(event Event) {
	sh.history = append(sh.history, event)
	sh.bytes += len(event.Entry.Value)
	if n := len(sh.history); n > memoEvents {
		sh.history[n-1-memoEvents].dropMemos()
	}
	for len(sh.history) > historyEvents || sh.bytes > historyBytes && len(sh.history) > historyAlways {
		sh.forgetOldest()
	}
	sh.changed.Notify()
}

func (e Event) dropMemos() {
	e.Entry.memo.Store(nil)
	if e.Previous != nil {
		e.Previous.memo.Store(nil)
	}
}

// dropMemos is for the shards that are too quiet to push theirs out. It goes from one revision up to another.
func (c *cache) dropMemos(after, upTo int64) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, sh := range c.shards {
		for i := len(sh.history) - 1; i >= 0 && sh.history[i].Entry.Revision > after; i-- {
			if sh.history[i].Entry.Revision <= upTo {
				sh.history[i].dropMemos()
			}
		}
	}
}

func (sh *shard) forgetOldest() {
	oldest := sh.history[0]
	oldest.dropMemos()
	sh.history, sh.bytes, sh.compacted = sh.history[1:], sh.bytes-len(oldest.Entry.Value), oldest.Entry.Revision
}

// compact forgets the history up to a revision, and the shards that nobody needs, such as that of a CRD that has gone.
func (c *cache) compact(revision int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, sh := range c.shards {
		for len(sh.history) > 0 && sh.history[0].Entry.Revision <= revision {
			sh.forgetOldest()
		}
		// Watchers may be reading the array, so what it holds goes only with the whole of it.
		if sh.history = slices.Clone(sh.history); len(sh.history) > 0 {
			continue
		}
		if sh.history = nil; sh.unused.Swap(true) {
			delete(c.shards, name)
			c.loaded = max(c.loaded, sh.compacted)
		}
		sh.changed.Notify() // A watcher that wakes looks at its shard, and so keeps it.
	}
}

// revision is that of the shard's last change, or a later one.
func (sh *shard) revision() int64 {
	if len(sh.history) == 0 {
		return sh.compacted
	}
	return sh.history[len(sh.history)-1].Entry.Revision
}

// each visits the entries under a prefix in order of key. The caller holds a lock.
func (c *cache) each(prefix string, visit func(*Entry)) {
	c.entries.AscendGreaterOrEqual(item{key: prefix}, func(it item) bool {
		if !strings.HasPrefix(it.key, prefix) {
			return false
		}
		visit(it.entry)
		return true
	})
}

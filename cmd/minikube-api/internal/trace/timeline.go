package trace

import (
	"context"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"sync"
)

// Each sort of entry has a ring of its own, so that renewals do not push out writes, nor writes faults.
const (
	keptChanges = 20_000
	keptRoutine = 5_000
	keptTurns   = 1_000
)

// Timeline is a slog.Handler that remembers what a cluster's parts narrate.
type Timeline struct {
	*history
	attrs []slog.Attr
}

type history struct {
	mu      sync.Mutex
	count   int64
	changes ring // writes, their watch events and the reconciles that those woke
	routine ring // reads and renewals
	turns   ring // faults and elections
	seconds [keptSeconds]tally

	renewals recent // revisions
	answered recent // revisions that a request is known to have written
	writers  recent // reconciles
}

// New returns an empty timeline, which takes memory only as it fills.
func New() *Timeline {
	return &Timeline{history: &history{changes: ring{size: keptChanges}, routine: ring{size: keptRoutine}, turns: ring{size: keptTurns}}}
}

// Enabled is always true: a history cannot be begun when somebody asks for it.
func (t *Timeline) Enabled(context.Context, slog.Level) bool { return true }

// WithAttrs returns a handler for the same history.
func (t *Timeline) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &Timeline{t.history, slices.Concat(t.attrs, attrs)}
}

// WithGroup changes nothing, since no part narrates in groups.
func (t *Timeline) WithGroup(string) slog.Handler { return t }

// Handle keeps a record, if it is of a kind that a timeline shows.
func (t *Timeline) Handle(_ context.Context, record slog.Record) error {
	r := reading{entry: entry{kind: record.Message}}
	for _, a := range t.attrs {
		r.take(a)
	}
	record.Attrs(r.take)
	r.start = record.Time.Add(-r.took)
	if r.kind == request {
		r.object = r.path()
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if ring := t.sort(&r); ring != nil {
		t.count++
		r.number = t.count
		ring.add(r.entry)
	}
	return nil
}

// sort decides whether an entry is routine, and returns the ring for it.
func (h *history) sort(r *reading) *ring {
	switch r.kind {
	case fault, election:
		return &h.turns
	case request:
		h.tally(&r.entry)
		// A read that fails is news to a person, but the cluster's own clients try again many times a second.
		r.routine = r.renews() || r.verb == "watch" || r.reads() && (!r.broke() || strings.HasPrefix(r.who, "system:"))
		if !r.routine {
			h.writers.add(r.reconcile)
			h.answered.add(r.revision)
		}
	case event:
		if r.routine = r.renews(); r.routine {
			h.renewals.add(r.revision)
		}
	case reconcile:
		woken := r.cause != 0 && !h.renewals.has(r.cause)
		r.routine = !h.writers.has(r.reconcile) && (r.failure == "" || !woken)
		if woken {
			return &h.changes // Even if it did nothing, it belongs to the story of its cause.
		}
	default:
		return nil
	}
	if r.routine {
		return &h.routine
	}
	return &h.changes
}

// all returns copies of the entries that match, in the order of their arrival.
func (h *history) all(match func(*entry) bool) (found []entry) {
	h.mu.Lock()
	for _, r := range []*ring{&h.changes, &h.routine, &h.turns} {
		for e := range r.all() {
			if match(e) {
				found = append(found, *e)
			}
		}
	}
	h.mu.Unlock()
	slices.SortFunc(found, func(a, b entry) int { return int(a.number - b.number) })
	return found
}

// A ring keeps the latest entries.
type ring struct {
	entries []entry
	size    int
	oldest  int
	dropped int64 // the number of the last entry to be overwritten
}

func (r *ring) add(e entry) {
	if len(r.entries) < r.size {
		r.entries = append(r.entries, e)
		return
	}
	r.dropped, r.entries[r.oldest] = r.entries[r.oldest].number, e
	r.oldest = (r.oldest + 1) % r.size
}

// all goes from the newest to the oldest.
func (r *ring) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for i := len(r.entries) - 1; i >= 0; i-- {
			if !yield(&r.entries[(r.oldest+i)%len(r.entries)]) {
				return
			}
		}
	}
}

// recent is a set of rising numbers that forgets the old ones. It never holds 0.
type recent [1 << 15]int64

func (r *recent) add(n int64)      { r[uint64(n)%uint64(len(r))] = n }
func (r *recent) has(n int64) bool { return n != 0 && r[uint64(n)%uint64(len(r))] == n }

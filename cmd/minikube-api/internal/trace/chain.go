package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxChain is the most lines that a chain shows of what a write led to.
const maxChain = 1000

// Chain is the story of one write.
type Chain struct {
	Revision int64 `json:"revision"`
	// Note says why no request heads the chain, if none does.
	Note string `json:"note,omitempty"`
	// Causes are the writes and reconciles that led to it, the first cause first.
	Causes []Line `json:"causes"`
	// Effects are the write and all that came of it, each line under its cause and one Depth further in. The
	// faults and elections of that time are in between.
	Effects []Line `json:"effects"`
	// Omitted counts the effects past the limit.
	Omitted int `json:"omitted"`
	// Quiet is how long ago the last effect ended. Nothing marks the end of a chain, so more may always come.
	Quiet time.Duration `json:"quietNanoseconds"`
}

// A web is the history, indexed by what links its entries.
type web struct {
	told       map[int64][]entry // by revision: its request, if there was one, and then its events
	woken      map[int64][]entry // reconciles, by cause
	made       map[int64][]entry // requests, by reconcile
	reconciles map[int64]entry
	turns      []entry
	shown      map[int64]bool // revisions; any client can send the headers, so the links may form a loop
}

func weave(entries []entry) *web {
	w := &web{told: map[int64][]entry{}, woken: map[int64][]entry{}, made: map[int64][]entry{}, reconciles: map[int64]entry{}, shown: map[int64]bool{}}
	sortByStart(entries)
	for _, e := range entries {
		switch {
		case e.kind == reconcile:
			w.woken[e.cause], w.reconciles[e.reconcile] = append(w.woken[e.cause], e), e
		case e.isTurn():
			w.turns = append(w.turns, e)
		case e.revision != 0:
			w.told[e.revision] = append(w.told[e.revision], e)
		}
		if e.kind == request && e.reconcile != 0 {
			w.made[e.reconcile] = append(w.made[e.reconcile], e)
		}
	}
	return w
}

// Follow returns the chain of a write. That is a revision, or else RESOURCE/NAME or RESOURCE/NAMESPACE/NAME for the
// last write to that object, by a user if any wrote it.
func (h *history) Follow(write string) (Chain, error) {
	entries := h.all(func(e *entry) bool { return e.kind != request || !e.reads() })
	revision, err := strconv.ParseInt(write, 10, 64)
	if err != nil {
		if revision, err = lastWrite(entries, write); err != nil {
			return Chain{}, err
		}
	}
	return weave(entries).chain(revision)
}

func (w *web) chain(revision int64) (Chain, error) {
	if len(w.told[revision]) == 0 {
		return Chain{}, fmt.Errorf("the timeline has no write at revision %d: it is too old, or yet to come, or changed no object", revision)
	}
	clear(w.shown)
	effects := w.effects(nil, revision, 0)
	shown := effects[:min(len(effects), maxChain)]
	chain := Chain{
		Revision: revision, Causes: w.causes(revision), Effects: w.withTurns(shown),
		Omitted: len(effects) - len(shown), Quiet: time.Since(endOf(effects)),
	}
	if w.told[revision][0].kind != request {
		chain.Note = "No request was answered with this revision. It came from one that timed out or wrote more than once, " +
			"from the API server itself, or straight to etcd."
	}
	return chain, nil
}

func lastWrite(entries []entry, object string) (revision int64, _ error) {
	wanted, name, found := strings.Cut(strings.ToLower(object), "/")
	if !found || wanted == "" || name == "" {
		return 0, fmt.Errorf("%q is not a write: want a revision, such as 212, or an object, such as deployments/web", object)
	}
	byUser := false
	for _, e := range entries {
		resource, written, _ := strings.Cut(strings.ToLower(e.object), " ")
		resource, _, _ = strings.Cut(resource, "/")
		plurals := []string{wanted, wanted + "s", wanted + "es", strings.TrimSuffix(wanted, "y") + "ies"}
		if e.kind == request && e.revision != 0 && slices.Contains(plurals, resource) && strings.HasSuffix("/"+written, "/"+name) &&
			(e.reconcile == 0 || !byUser) {
			revision, byUser = e.revision, e.reconcile == 0
		}
	}
	if revision == 0 {
		return 0, fmt.Errorf("the timeline has no write to %q", object)
	}
	return revision, nil
}

// effects appends a write, its events, and the reconciles that it woke, each with the effects of its own writes.
func (w *web) effects(lines []Line, revision int64, depth int) []Line {
	if w.shown[revision] {
		return lines
	}
	w.shown[revision] = true
	for i, e := range w.told[revision] {
		lines = append(lines, e.lineAt(depth+min(i, 1)))
	}
	var idle []entry
	for _, woken := range w.woken[revision] {
		made := w.made[woken.reconcile]
		if len(made) == 0 && woken.failure == "" {
			idle = append(idle, woken)
			continue
		}
		lines = append(lines, woken.lineAt(depth+1))
		for _, e := range made {
			if e.revision == 0 {
				lines = append(lines, e.lineAt(depth+2))
			} else {
				lines = w.effects(lines, e.revision, depth+2)
			}
		}
	}
	if len(idle) > 0 {
		lines = append(lines, idleLine(idle, depth+1))
	}
	return lines
}

func (e *entry) lineAt(depth int) Line {
	l := e.line()
	l.Depth = depth
	return l
}

// idleLine stands for the reconciles that found nothing to do, which are most.
func idleLine(idle []entry, depth int) Line {
	var names []string
	for _, e := range idle {
		names = append(names, e.who)
	}
	slices.Sort(names)
	l := idle[0].lineAt(depth)
	l.Who, l.Took = strings.Join(slices.Compact(names), ", "), 0
	l.Text = "woken, with nothing to write: " + l.Who
	return l
}

func (w *web) causes(revision int64) []Line {
	lines := []Line{}
	for {
		woken, found := w.reconciles[w.told[revision][0].reconcile]
		if !found || woken.reconcile == 0 {
			break
		}
		lines = append(lines, woken.line())
		if len(w.told[woken.cause]) == 0 || woken.cause >= revision {
			break
		}
		revision = woken.cause
		lines = append(lines, w.told[revision][0].line())
	}
	slices.Reverse(lines)
	return lines
}

// endOf passes over idle reconciles, since every new leader makes one for every object.
func endOf(lines []Line) (end time.Time) {
	for _, l := range lines {
		if done := l.Time.Add(l.Took); done.After(end) && (l.Kind != reconcile || !l.Routine) {
			end = done
		}
	}
	return end
}

// withTurns puts each fault and election of the chain's time before the first line that began after it.
func (w *web) withTurns(lines []Line) (all []Line) {
	end := endOf(lines)
	turns := slices.DeleteFunc(slices.Clone(w.turns), func(e entry) bool { return e.start.Before(lines[0].Time) || e.start.After(end) })
	for _, l := range lines {
		for ; len(turns) > 0 && turns[0].start.Before(l.Time); turns = turns[1:] {
			all = append(all, turns[0].line())
		}
		all = append(all, l)
	}
	for _, e := range turns {
		all = append(all, e.line())
	}
	return all
}

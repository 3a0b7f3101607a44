package trace

import (
	"slices"
	"strings"
)

const extractedChains = 50

// Extract is the timeline as a saved run has it.
type Extract struct {
	Lines   []Line          `json:"lines"`  // the brief ones, oldest first
	Chains  map[int64]Chain `json:"chains"` // of the latest writes by which a user set a controller to work
	Figures Figures         `json:"figures"`
}

// Extract returns what can be passed on to others. That is names and numbers, and no error's text, which may
// quote any value of any object.
func (h *history) Extract() Extract {
	public := &history{}
	h.mu.Lock()
	public.changes, public.turns, public.answered, public.seconds = h.changes.censored(), h.turns.censored(), h.answered, h.seconds
	h.mu.Unlock()

	x := Extract{Lines: public.List(Query{Brief: true}).Lines, Chains: map[int64]Chain{}, Figures: public.Figures(keptSeconds)}
	w := weave(public.all(func(*entry) bool { return true }))
	works := func(woken entry) bool { return len(w.made[woken.reconcile]) > 0 }
	for _, l := range slices.Backward(x.Lines) {
		if len(x.Chains) < extractedChains && l.Revision != 0 && !strings.HasPrefix(l.Who, "system:") && slices.ContainsFunc(w.woken[l.Revision], works) {
			x.Chains[l.Revision], _ = w.chain(l.Revision) // It is missing only if no line has the revision.
		}
	}
	return x
}

func (r *ring) censored() ring {
	copied := *r
	copied.entries = slices.Clone(r.entries)
	for i, e := range copied.entries {
		if e.failure != "" {
			copied.entries[i].failure = "failed"
		}
	}
	return copied
}

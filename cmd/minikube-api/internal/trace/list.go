package trace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
)

// Query chooses lines. Its zero value is all but the routine.
type Query struct {
	// After and Before are line numbers, and leave out the line itself.
	After, Before int64
	// Limit keeps only that many of the latest.
	Limit int
	// Routine adds Lease renewals, reads, and reconciles that wrote nothing.
	Routine bool
	// Brief leaves out reconciles, and the watch events that only repeat a request.
	Brief bool
	// Turns leaves only the faults and elections.
	Turns bool
	// Match is text that a line must have, in either case, where its revision reads as "rev 41". Faults and
	// elections are shown regardless.
	Match string
}

// Page is the answer to a Query.
type Page struct {
	Lines []Line `json:"lines"` // oldest first
	// Earlier is the Before of the page that precedes this one, or 0 if there is none.
	Earlier int64 `json:"earlier"`
	// Latest is the After of the page that will follow it.
	Latest int64 `json:"latest"`
	// Missed reports that some of what came since After is already forgotten.
	Missed bool `json:"missed"`
}

// List returns a stretch of the timeline.
func (h *history) List(q Query) Page {
	page, found := h.choose(q)
	if match := strings.ToLower(strings.Join(strings.Fields(q.Match), " ")); match != "" {
		// Wording takes a while, so it is done outside the lock that every request needs.
		found = slices.DeleteFunc(found, func(e entry) bool {
			text := strings.ToLower(e.text())
			if e.revision != 0 {
				text = fmt.Sprint("rev ", e.revision, " ", text)
			}
			return !e.isTurn() && !strings.Contains(text, match)
		})
	}
	slices.SortFunc(found, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	if q.Limit > 0 && len(found) > q.Limit {
		found = found[len(found)-q.Limit:]
		page.Earlier = found[0].number
	}
	if sortByStart(found); q.Brief {
		sortRevisions(found)
	}
	page.Lines = make([]Line, len(found))
	for i := range found {
		page.Lines[i] = found[i].line()
	}
	return page
}

func (h *history) choose(q Query) (page Page, found []entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range []*ring{&h.changes, &h.routine, &h.turns} {
		page.Missed = page.Missed || q.After > 0 && r.dropped > q.After && (q.Routine || r != &h.routine)
		taken := 0
		for e := range r.all() {
			if e.number <= q.After || q.Limit > 0 && q.Match == "" && taken > q.Limit || q.Turns && r != &h.turns {
				break
			}
			if (q.Before == 0 || e.number < q.Before) && (q.Routine || !e.routine) && (!q.Brief || h.isNews(e)) {
				found, taken = append(found, *e), taken+1
			}
		}
	}
	page.Latest = h.count
	return page, found
}

// isNews keeps an event if no request is known to have made it, once that request has had time to end.
func (h *history) isNews(e *entry) bool {
	if e.kind == event {
		return !e.routine && !h.answered.has(e.revision) && time.Since(e.start) > time.Second
	}
	return e.kind != reconcile
}

// sortRevisions puts the writes in etcd's order, which is not quite that in which they began. The rest stay put.
func sortRevisions(entries []entry) {
	writes := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.revision == 0 })
	slices.SortStableFunc(writes, func(a, b entry) int { return cmp.Compare(a.revision, b.revision) })
	for i := range entries {
		if entries[i].revision != 0 {
			entries[i], writes = writes[0], writes[1:]
		}
	}
}

// Offer puts the timeline within reach of the command line and the dashboard.
func (h *history) Offer(s *control.Server) {
	control.Handle(s, "trace/list", func(_ context.Context, q Query) (Page, error) { return h.List(q), nil })
	control.Handle(s, "trace/follow", func(_ context.Context, write string) (Chain, error) { return h.Follow(write) })
	control.Handle(s, "trace/figures", func(context.Context, struct{}) (Figures, error) { return h.Figures(chartedSeconds), nil })
}

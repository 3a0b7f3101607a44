package chaos

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Verdict is what one check found.
type Verdict struct {
	Claim      string   `json:"claim"`
	Counts     string   `json:"counts"` // what was looked at, or why nothing was
	Skipped    bool     `json:"skipped"`
	Violations []string `json:"violations"`

	object string // one whose history shows a violation, if any does
}

func (v *Verdict) violate(object, format string, values ...any) {
	if v.object == "" {
		v.object = object
	}
	v.Violations = append(v.Violations, fmt.Sprintf(format, values...))
}

var checks = []func(*history) Verdict{
	checkLinearizable, checkDurable, checkWatches, checkTerms, checkHashes, checkConverged, checkMishaps, checkGrowth,
}

// checkDurable compares the last list with what the writers were told. A write that an earlier list was missing stays
// lost, even if it has since been replaced.
func checkDurable(h *history) Verdict {
	v := Verdict{Claim: "no acknowledged write is lost"}
	lost, acknowledged := missing(h.operations, h.final, forever)
	for _, op := range union(h.lost, lost) {
		v.violate(op.key, "this write is gone: %v", op)
	}
	var standing, denied int
	for _, op := range h.operations {
		switch found := h.final.objects[op.key]; {
		case !op.puts() || op.outcome == unknown:
		case op.outcome != done:
			if denied++; found.value == op.value {
				v.violate(op.key, "this write is there, though it was turned down: %v", op)
			}
		case found == version{op.value, op.revision}:
			standing++
		}
	}
	v.Counts = fmt.Sprintf("%d acknowledged: %d still there, the rest replaced or deleted; %d turned down", acknowledged, standing, denied)
	if h.inherited.checked > 0 {
		v.Counts += fmt.Sprintf("; %d of the last run", h.inherited.checked)
	}
	for _, write := range h.inherited.lost {
		v.violate("", "this write of an earlier run is gone: %s", write)
	}
	return v
}

const forever = time.Duration(1<<63 - 1)

// checkTerms holds even when two electors both believe that they lead: only one of them got the Lease in that term.
func checkTerms(h *history) Verdict {
	v := Verdict{Claim: "no term of the Lease had two holders"}
	holders := map[int]string{}
	for _, t := range h.terms {
		if other, taken := holders[t.number]; taken && other != t.holder {
			v.violate("", "%s and %s both acquired term %d", other, t.holder, t.number)
		}
		holders[t.number] = t.holder
	}
	v.Counts = fmt.Sprintf("%d terms, %d acquisitions and renewals", len(holders), len(h.terms))
	return v
}

func checkHashes(h *history) Verdict {
	v := Verdict{Claim: "the members' hashes agree"}
	if len(h.hashes) == 0 {
		v.Skipped, v.Counts = true, "the etcd is not this program's"
		return v
	}
	first := h.hashes[0]
	for _, other := range h.hashes {
		if other.err != nil {
			v.violate("", "%s gave no hash: %v", other.member, other.err)
		} else if first.err == nil && (other.sum != first.sum || other.compacted != first.compacted) {
			v.violate("", "%s has %08x since revision %d, and %s has %08x since revision %d",
				first.member, first.sum, first.compacted, other.member, other.sum, other.compacted)
		}
	}
	v.Counts = fmt.Sprintf("%d members, %08x at revision %d", len(h.hashes), first.sum, first.revision)
	return v
}

func checkConverged(h *history) Verdict {
	v := Verdict{Claim: "the controllers converged"}
	w := h.workload
	if w == nil {
		v.Skipped, v.Counts = true, "that takes every controller, a node, and a Deployment of the run's own"
		return v
	}
	v.Counts = fmt.Sprintf("scaled %d times; %d Pods wanted, %d exist, %d ready; %d owners deleted", w.scalings, w.wanted, w.pods, w.ready, w.owned)
	if w.err != nil {
		v.violate("", "the Deployment could not be read: %v", w.err)
	} else if !w.converged() {
		v.violate("", "the Deployment reports %d ready; its controller has seen the last change: %t", w.reported, w.observed)
	}
	for _, stray := range w.strays {
		v.violate("", "%s", stray)
	}
	return v
}

func checkMishaps(h *history) Verdict {
	v := Verdict{Claim: "nothing crashed or stayed down", Counts: fmt.Sprintf("%d scheduled faults", len(h.strikes))}
	for _, mishap := range h.mishaps {
		v.violate("", "%s", mishap)
	}
	return v
}

// checkWatches wants each watcher to have seen the changes that any client knows of, each once and in order.
func checkWatches(h *history) Verdict {
	v := Verdict{Claim: "watches are ordered and complete"}
	writers, changes := map[string]operation{}, map[int64]event{}
	for _, op := range h.operations {
		if op.puts() {
			writers[op.value] = op
		}
		if op.puts() && op.outcome == done {
			changes[op.revision] = event{"the write of", op.key, version{op.value, op.revision}}
		}
	}
	stored, watchers, events := map[string]int64{}, map[int]bool{}, 0
	for _, run := range h.watches {
		watchers[run.watcher] = true
		events += len(run.events)
		for _, e := range run.events {
			if known, ok := changes[e.revision]; ok && (known.key != e.key || known.value != e.value) {
				v.violate(e.key, "watcher %d saw %v, where another client has %v", run.watcher, e, known)
			}
			if changes[e.revision] = e; e.change == "DELETED" {
				continue
			}
			if writer := writers[e.value]; writer.outcome != done && writer.outcome != unknown {
				v.violate(e.key, "watcher %d saw %v, which nobody wrote, or was turned down", run.watcher, e)
			}
			if other, seen := stored[e.value]; seen && other != e.revision {
				v.violate(e.key, "watcher %d saw %v, a write that also took effect at revision %d", run.watcher, e, other)
			}
			stored[e.value] = e.revision
		}
	}
	revisions := slices.Sorted(maps.Keys(changes))
	for _, run := range h.watches {
		reached, seen := replay(&v, run, h.final)
		if run.last {
			reached = h.final.revision
		}
		for _, revision := range revisions {
			if run.from.revision < revision && revision <= reached && !seen[revision] {
				v.violate(changes[revision].key, "watcher %d missed %v", run.watcher, changes[revision])
			}
		}
	}
	v.Counts = fmt.Sprintf("%d events to %d watchers, who were told %d times to list again", events, len(watchers), len(h.watches)-len(watchers))
	return v
}

// replay keeps a copy of the objects as an informer would, and wants each event to make sense of it.
func replay(v *Verdict, run watchRun, final snapshot) (reached int64, seen map[int64]bool) {
	objects, reached, seen := map[string]version{}, run.from.revision, map[int64]bool{}
	maps.Copy(objects, run.from.objects)
	for _, e := range run.events {
		before, present := objects[e.key]
		switch {
		case e.revision <= reached:
			v.violate(e.key, "watcher %d saw %v after revision %d", run.watcher, e, reached)
		case present == (e.change == "ADDED"), e.change == "DELETED" && e.value != before.value:
			v.violate(e.key, "watcher %d saw %v, when its copy held %q", run.watcher, e, before.value)
		}
		reached, seen[e.revision] = max(reached, e.revision), true
		if objects[e.key] = e.version; e.change == "DELETED" {
			delete(objects, e.key)
		}
	}
	if run.last && !maps.Equal(objects, final.objects) {
		v.violate("", "watcher %d ends with other objects than a list returns", run.watcher)
	}
	return reached, seen
}

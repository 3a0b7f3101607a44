package chaos

import (
	"context"
	"maps"
	"slices"
	"time"
)

const auditInterval = time.Second

// keepAuditing gives an audience a running count of lost writes, by the rule of the last check.
func (r *run) keepAuditing(ctx context.Context) {
	for sleep(ctx, auditInterval) {
		listing, cancel := context.WithTimeout(ctx, r.timeout())
		sent := r.now()
		found, err := listAll(listing, r.api.CoreV1().ConfigMaps(r.namespace))
		if cancel(); err == nil {
			r.audit(found, sent)
		}
	}
}

// audit looks in a list for the writes that were acknowledged before it was sent.
func (r *run) audit(found snapshot, sent time.Duration) {
	var answered, unanswered []operation
	r.record(func(h *history) { answered, unanswered = h.operations, slices.Collect(maps.Values(r.inFlight)) })
	lost, checked := missing(slices.Concat(answered, unanswered), found, sent)
	r.record(func(h *history) { h.lost, r.checked = union(h.lost, lost), checked })
}

// missing returns the writes that were acknowledged before a time, and that a list from after then does not account
// for. A write may be absent only if a later one replaced it, or a deletion can have followed it.
func missing(operations []operation, list snapshot, before time.Duration) (lost []operation, checked int) {
	deletable := map[string]time.Duration{} // until when
	for _, op := range operations {
		if op.verb == remove && op.outcome == done {
			deletable[op.key] = max(deletable[op.key], op.answered)
		} else if op.verb == remove && op.outcome == unknown {
			deletable[op.key] = forever
		}
	}
	for _, op := range operations {
		if !op.puts() || op.outcome != done || op.answered >= before {
			continue
		}
		checked++
		found := list.objects[op.key]
		if found != (version{op.value, op.revision}) && found.revision <= op.revision && (found.revision != 0 || deletable[op.key] <= op.sent) {
			lost = append(lost, op)
		}
	}
	return lost, checked
}

func union(known, more []operation) []operation {
	seen := map[operation]bool{}
	return slices.DeleteFunc(slices.Concat(known, more), func(op operation) (repeated bool) {
		repeated, seen[op] = seen[op], true
		return repeated
	})
}

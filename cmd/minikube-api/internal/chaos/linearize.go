package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

// searchTime limits the search for one object's order, which is exponential at worst.
const searchTime = time.Minute

// model is the single copy that the cluster must be indistinguishable from. Its state is an object's value,
// which is empty while there is no object.
var model = porcupine.Model{
	Init: func() any { return "" },
	Step: func(state, input, _ any) (bool, any) {
		op := input.(operation)
		want, next := perform(state.(string), op)
		return op.outcome == unknown || op.outcome == want && (!op.reads() || op.value == next), next
	},
	DescribeOperation: func(input, _ any) string { return input.(operation).brief() },
	DescribeState:     func(state any) string { return cmp.Or(state.(string), "absent") },
}

func perform(value string, op operation) (_ outcome, next string) {
	switch {
	case op.verb == create && value != "":
		return exists, value
	case op.verb != create && value == "":
		return notFound, value
	case op.verb == update && value != op.expect:
		return conflict, value
	case op.verb == remove:
		return done, ""
	case op.reads():
		return done, value
	}
	return done, op.value
}

// byObject sorts out the operations that bear on each object. A history is linearizable if each object's is.
func (h *history) byObject() map[string][]operation {
	objects := map[string][]operation{}
	for _, op := range h.operations {
		if op.outcome != refused && (op.outcome != unknown || !op.reads()) {
			objects[op.key] = append(objects[op.key], op)
		}
	}
	return objects
}

// search looks for an order. A write with an unknown outcome is left open past the end, where it can be placed
// after everything else, which is the same as never.
func search(ops []operation) (porcupine.CheckResult, porcupine.LinearizationInfo) {
	end := slices.MaxFunc(ops, byAnswer).answered + 1
	calls := make([]porcupine.Operation, len(ops))
	for i, op := range ops {
		calls[i] = porcupine.Operation{ClientId: op.client, Input: op, Call: int64(op.sent), Return: int64(op.answered)}
		if op.outcome == unknown {
			calls[i].Return = int64(end)
		}
	}
	return porcupine.CheckOperationsVerbose(model, calls, searchTime)
}

func byAnswer(a, b operation) int { return cmp.Compare(a.answered, b.answered) }

func checkLinearizable(h *history) Verdict {
	v := Verdict{Claim: "the history is linearizable"}
	objects := h.byObject()
	var total, open int
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		ops := objects[key]
		total += len(ops)
		open += count(ops, func(op operation) bool { return op.outcome == unknown })
		switch result, info := search(ops); result {
		case porcupine.Illegal:
			v.violate(key, "%s", explain(ops, info))
		case porcupine.Unknown:
			v.violate(key, "no order was found for the %d operations on %s within %v", len(ops), key, searchTime)
		}
	}
	v.Counts = fmt.Sprintf("%d operations on %d objects, %d of them writes with an unknown outcome", total, len(objects), open)
	return v
}

// explain shows where the longest order that works comes to an end.
func explain(ops []operation, info porcupine.LinearizationInfo) string {
	var longest []int
	for _, order := range info.PartialLinearizations()[0] {
		if len(order) > len(longest) {
			longest = order
		}
	}
	var left, writes []operation
	for i, op := range ops {
		if op.outcome != unknown && !slices.Contains(longest, i) {
			left = append(left, op)
		}
	}
	for _, i := range longest {
		if ops[i].acknowledged() {
			writes = append(writes, ops[i])
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "no order of the operations allows this answer:\n  %v", slices.MinFunc(left, byAnswer))
	if len(writes) > 0 {
		text.WriteString("\nthe last acknowledged writes before it:")
	}
	for _, op := range writes[max(len(writes)-3, 0):] {
		fmt.Fprintf(&text, "\n  %v", op)
	}
	return text.String()
}

// draw writes porcupine's picture of one object's history, with the faults of that time.
func (h *history) draw(key, path string) error {
	ops := h.byObject()[key]
	_, info := search(ops)
	from, to := slices.MinFunc(ops, byAnswer).sent, slices.MaxFunc(ops, byAnswer).answered
	var faults []porcupine.Annotation
	for _, s := range h.strikes {
		if from <= s.at && s.at <= to {
			faults = append(faults, porcupine.Annotation{Tag: "faults", Start: int64(s.at), Description: s.step.String()})
		}
	}
	info.AddAnnotations(faults)
	return porcupine.VisualizePath(model, info, path)
}

func count[T any](all []T, test func(T) bool) (n int) {
	for _, one := range all {
		if test(one) {
			n++
		}
	}
	return n
}

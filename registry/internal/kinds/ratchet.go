package kinds

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ratchet forgives an update the faults that the stored object already has. Such an object was written under
// laxer rules, or straight into etcd, and must not be stuck: its finalizers, for one, have to come off.
//
// recheck runs the rules of state on the stored object. It must leave out the rules of change, some of which
// refuse even an update that changes nothing. So a valid object has no faults, and is forgiven nothing.
func (p place) ratchet(recheck func(at place)) {
	if len(p.report.errors) == 0 {
		return
	}
	stored := newPlace()
	recheck(stored)
	for _, fault := range stored.report.errors {
		// Each fault pays for one error, so a second one of the same sort is still refused.
		if i := slices.IndexFunc(p.report.errors, func(err *field.Error) bool { return sameFault(err, fault) }); i >= 0 {
			p.report.errors = slices.Delete(p.report.errors, i, i+1)
		}
	}
}

// sameFault overlooks indexes, since an item moves when another is put before it.
func sameFault(a, b *field.Error) bool {
	return a.Type == b.Type && withoutIndexes(a.Field) == withoutIndexes(b.Field) && a.ErrorBody() == b.ErrorBody()
}

func withoutIndexes(path string) string {
	parts := strings.Split(path, "[")
	for i, part := range parts {
		if rest := strings.TrimLeftFunc(part, unicode.IsDigit); strings.HasPrefix(rest, "]") {
			parts[i] = rest
		}
	}
	return strings.Join(parts, "[")
}

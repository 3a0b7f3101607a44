package kinds

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
)

// A timedCell depends on when it is read.
type timedCell func(now time.Time) string

func age(obj Object) timedCell { return since(obj.GetCreationTimestamp().Time) }

func since(t time.Time) timedCell {
	return func(now time.Time) string {
		if t.IsZero() {
			return "<unknown>"
		}
		return duration.HumanDuration(now.Sub(t))
	}
}

func orNone[S ~string](s S) string { return cmp.Or(string(s), "<none>") }

func orUnset[S ~string](s S) string { return cmp.Or(string(s), "<unset>") }

func orUnknown(s string) string { return cmp.Or(s, "<unknown>") }

// shown prints an optional value, or else the text for its absence.
func shown[T any](value *T, absent string) string {
	if value == nil {
		return absent
	}
	if stringer, ok := any(value).(fmt.Stringer); ok {
		return stringer.String()
	}
	return fmt.Sprint(*value)
}

func outOf[N int | int32](some, all N) string { return fmt.Sprintf("%d/%d", some, all) }

func mapped[T, U any](list []T, f func(T) U) []U {
	results := make([]U, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

func commas[S ~string](items []S) string {
	return strings.Join(mapped(items, func(s S) string { return string(s) }), ",")
}

// firstFew keeps a long list from stretching its column.
func firstFew(n int, items []string, separator string) string {
	if len(items) <= n {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s + %d more...", strings.Join(items[:n], separator), len(items)-n)
}

func selectorCell(selector *metav1.LabelSelector) string { return metav1.FormatLabelSelector(selector) }

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, item := range list {
		if matches(item) {
			n++
		}
	}
	return n
}

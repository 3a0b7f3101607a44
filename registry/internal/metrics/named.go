package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Vector is a metric of any type that has labels.
type Vector interface{ DeletePartialMatch(prometheus.Labels) int }

// KeepOnly is for a label whose values name objects. Given the names that exist now, the function that it returns
// drops the series of those that it was given the last time, and that have gone. Its calls must not overlap.
func KeepOnly(label string, vectors ...Vector) func(names sets.Set[string]) {
	var last sets.Set[string]
	return func(names sets.Set[string]) {
		for name := range last.Difference(names) {
			for _, vector := range vectors {
				vector.DeletePartialMatch(prometheus.Labels{label: name})
			}
		}
		last = names
	}
}

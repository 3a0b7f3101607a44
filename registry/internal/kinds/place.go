package kinds

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/warning"
)

// place is a field of the object that is being checked, such as spec.containers[0].image. Validation
// walks down from place to place and notes each problem where it is, so that one answer lists them all.
type place struct {
	path   *field.Path
	report *report
}

type report struct {
	errors   field.ErrorList
	warnings []string
}

func newPlace() place { return place{report: &report{}} }

func (p place) child(name string, more ...string) place {
	return place{p.path.Child(name, more...), p.report}
}

func (p place) add(errs field.ErrorList) { p.report.errors = append(p.report.errors, errs...) }

// finish returns the errors. If there are none, it passes the warnings on to the client.
func (p place) finish(ctx context.Context) field.ErrorList {
	if len(p.report.errors) == 0 {
		for _, text := range p.report.warnings {
			warning.AddWarning(ctx, "", text)
		}
	}
	return p.report.errors
}

package kinds

import (
	"context"
	"fmt"
	"iter"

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

func (p place) root() place { return place{report: p.report} }

func (p place) index(i int) place { return place{p.path.Index(i), p.report} }

func (p place) key(key string) place { return place{p.path.Key(key), p.report} }

// each walks the list that is at a place, giving the place of each item and the item.
func each[T any](at place, list []T) iter.Seq2[place, *T] {
	return func(yield func(place, *T) bool) {
		for i := range list {
			if !yield(at.index(i), &list[i]) {
				return
			}
		}
	}
}

func (p place) add(errs field.ErrorList) { p.report.errors = append(p.report.errors, errs...) }

func (p place) note(err *field.Error) { p.report.errors = append(p.report.errors, err) }

func (p place) required(why string) { p.note(field.Required(p.path, why)) }

func (p place) forbidden(why string) { p.note(field.Forbidden(p.path, why)) }

func (p place) forbiddenIf(isSet bool, why string) {
	if isSet {
		p.forbidden(why)
	}
}

func (p place) invalid(value any, why string) { p.note(field.Invalid(p.path, value, why)) }

func (p place) invalidf(value any, format string, args ...any) {
	p.invalid(value, fmt.Sprintf(format, args...))
}

func (p place) duplicate(value any) { p.note(field.Duplicate(p.path, value)) }

func (p place) notFound(value any) { p.note(field.NotFound(p.path, value)) }

func (p place) tooLong(limit int) { p.note(field.TooLong(p.path, "", limit)) }

// tooMany reports whether a list or a map is past its limit, and notes that if so.
func (p place) tooMany(items, limit int) bool {
	if items > limit {
		p.note(field.TooMany(p.path, items, limit))
	}
	return items > limit
}

// warn notes something that is allowed, but probably not what was meant.
func (p place) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if p.path != nil {
		text = p.path.String() + ": " + text
	}
	p.report.warnings = append(p.report.warnings, text)
}

func (p place) warnAll(texts []string) { p.report.warnings = append(p.report.warnings, texts...) }

// apart is the same place with a report of its own.
func (p place) apart() place { return place{p.path, &report{}} }

// hush takes back the warnings so far. They are for whoever writes a spec, not for each later update.
func (p place) hush() { p.report.warnings = nil }

// faults counts the errors so far, anywhere in the object.
func (p place) faults() int { return len(p.report.errors) }

// finish returns the errors. If there are none, it passes the warnings on to the client.
func (p place) finish(ctx context.Context) field.ErrorList {
	if len(p.report.errors) == 0 {
		for _, text := range p.report.warnings {
			warning.AddWarning(ctx, "", text)
		}
	}
	return p.report.errors
}

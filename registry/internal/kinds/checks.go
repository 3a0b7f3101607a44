package kinds

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (p place) problems(value any, problems []string) {
	for _, problem := range problems {
		p.invalid(value, problem)
	}
}

// is checks the form of a value.
func (p place) is(value string, form form) { p.problems(value, form(value)) }

// mayBe checks the form of a value that may be left out.
func (p place) mayBe(value string, form form) {
	if value != "" {
		p.is(value, form)
	}
}

// nilOr checks the form of a value that may be absent, but not blank.
func (p place) nilOr(value *string, form form) {
	if value != nil {
		p.is(*value, form)
	}
}

// needs checks that a value is given, and that it has the forms.
func (p place) needs(value string, forms ...form) {
	if value == "" {
		p.required("")
		return
	}
	for _, form := range forms {
		p.is(value, form)
	}
}

// all checks the form of each value in a list.
func (p place) all(values []string, form form) {
	for at, value := range each(p, values) {
		at.is(*value, form)
	}
}

func (p place) immutable(value, old any) {
	p.add(apivalidation.ValidateImmutableField(value, old, p.path))
}

// frozen is immutable for the fields that Kubernetes reports as forbidden, not as invalid.
func (p place) frozen(value, old any) {
	if !same(value, old) {
		p.forbidden(apivalidation.FieldImmutableErrorMsg)
	}
}

func (p place) labels(labels map[string]string) { p.add(metavalidation.ValidateLabels(labels, p.path)) }

func (p place) annotations(annotations map[string]string) {
	p.add(apivalidation.ValidateAnnotations(annotations, p.path))
}

// templateMetadata checks the metadata that a claim is stamped with, of which only labels and annotations may be set.
func (p place) templateMetadata(metadata *metav1.ObjectMeta) {
	p.child("labels").labels(metadata.Labels)
	p.child("annotations").annotations(metadata.Annotations)
	for f, value := range reflect.ValueOf(metadata).Elem().Fields() {
		if name := strings.ToLower(f.Name[:1]) + f.Name[1:]; name != "labels" && name != "annotations" {
			p.child(name).forbiddenIf(!value.IsZero(), "cannot be set")
		}
	}
}

func (p place) selector(selector *metav1.LabelSelector) {
	p.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, p.path))
}

// conditions uses the library's check, and reports three of its findings as the release that we answer as does.
func (p place) conditions(conditions []metav1.Condition) {
	for _, err := range metavalidation.ValidateConditions(conditions, p.path) {
		switch blank := err.Type == field.ErrorTypeRequired; {
		case err.Type == field.ErrorTypeDuplicate:
			err.Field += ".type"
		case blank && strings.HasSuffix(err.Field, ".type"):
			err.Type, err.Detail = field.ErrorTypeInvalid, "must not be blank"
		case blank && strings.HasSuffix(err.Field, ".status"):
			err.Type, err.Detail = field.ErrorTypeNotSupported, `supported values: "False", "True", "Unknown"`
		}
		p.note(err)
	}
}

func (p place) port(port int32) { p.problems(port, validation.IsValidPortNum(int(port))) }

func (p place) portOrName(port intstr.IntOrString) {
	if port.Type == intstr.Int {
		p.port(port.IntVal)
	} else {
		p.is(port.StrVal, validation.IsValidPortName)
	}
}

func (p place) protocol(protocol corev1.Protocol) {
	oneOf(p, protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
}

// amount checks a number of Pods, or a percentage of them, and returns the figure.
func (p place) amount(amount *intstr.IntOrString) int {
	if amount == nil {
		return 0
	}
	if amount.Type == intstr.Int {
		notNegative(p, &amount.IntVal)
		return amount.IntValue()
	}
	p.problems(amount, validation.IsValidPercent(amount.StrVal))
	figure, _ := strconv.Atoi(strings.TrimSuffix(amount.StrVal, "%"))
	return figure
}

// share is an amount that cannot be more than all of the Pods.
func (p place) share(amount *intstr.IntOrString) int {
	figure := p.amount(amount)
	if figure > 100 && amount.Type == intstr.String {
		p.invalid(amount, "must not be greater than 100%")
	}
	return figure
}

func oneOf[S ~string](at place, value S, allowed ...S) {
	if !slices.Contains(allowed, value) {
		at.note(field.NotSupported(at.path, string(value), allowed))
	}
}

func needsOneOf[S ~string](at place, value S, allowed ...S) {
	if value == "" {
		at.required("")
	} else {
		oneOf(at, value, allowed...)
	}
}

func nilOrOneOf[S ~string](at place, value *S, allowed ...S) {
	if value != nil {
		oneOf(at, *value, allowed...)
	}
}

func needsSome[T any](at place, list []T) {
	if len(list) == 0 {
		at.required("")
	}
}

// The checks of numbers take pointers, since most numbers in the API are optional. They let nil pass.

func notNegative[N int32 | int64](at place, n *N) { atLeast(at, n, 0) }

func positive[N int32 | int64](at place, n *N) {
	if n != nil && *n <= 0 {
		at.invalid(*n, "must be greater than 0")
	}
}

func atLeast[N int32 | int64](at place, n *N, least N) {
	if n != nil && *n < least {
		at.invalidf(*n, "must be greater than or equal to %d", least)
	}
}

func between[N int32 | int64](at place, n *N, least, most N) {
	if n != nil && (*n < least || *n > most) {
		at.invalid(*n, validation.InclusiveRangeError(int(least), int(most)))
	}
}

// unique checks that a value has not been seen, and remembers it.
func unique[T comparable](at place, value T, seen sets.Set[T]) {
	if seen.Has(value) {
		at.duplicate(value)
	}
	seen.Insert(value)
}

func allUnique[T comparable](at place, list []T) {
	seen := sets.New[T]()
	for at, item := range each(at, list) {
		unique(at, *item, seen)
	}
}

// chosen returns the names of the pointer fields that are set in a struct. That is how the API
// writes a choice: a Volume has a field for each sort of source, and should set just one.
func chosen(union any) []string {
	var names []string
	value := reflect.ValueOf(union).Elem()
	for i := range value.NumField() {
		if f := value.Field(i); f.Kind() == reflect.Pointer && !f.IsNil() {
			name, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// exactlyOne checks a choice, and returns the name of the first field that is set.
func (p place) exactlyOne(union any, what string) string {
	names := chosen(union)
	if len(names) == 0 {
		p.required("must specify a " + what)
		return ""
	}
	for _, name := range names[1:] {
		p.child(name).forbidden("may not specify more than 1 " + what)
	}
	return names[0]
}

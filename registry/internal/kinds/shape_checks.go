package kinds

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds/schemas"
)

// check holds a struct to its rows in schemas/rules. It takes a pointer, and lets nil pass.
func (p place) check(pointer any) {
	if value := reflect.ValueOf(pointer); !value.IsNil() {
		p.checkStruct(value.Elem())
	}
}

func (p place) checkStruct(value reflect.Value) {
	s := shapeOf(value.Type())
	if s == nil {
		return
	}
	for _, a := range s.attributes {
		if len(a.rules) > 0 {
			a.checks.run(p, a.name, value.FieldByIndex(a.index))
		}
	}
}

// checkChange holds a struct to the rows that say immutable. It takes two pointers, neither of them nil.
func (p place) checkChange(pointer, old any) {
	value, was := reflect.ValueOf(pointer).Elem(), reflect.ValueOf(old).Elem()
	for _, a := range shapeOf(value.Type()).attributes {
		if a.checks.immutable {
			p.child(a.name).immutable(value.FieldByIndex(a.index).Interface(), was.FieldByIndex(a.index).Interface())
		}
	}
}

// checks are a field's rules, ready to run. Package schemas says what each means.
type checks struct {
	required, evenBlank, immutable bool

	whole []check // of a list or a map
	each  []check // of the value, or of each item if it is a list
}

type check func(at place, value reflect.Value)

func (c *checks) run(parent place, name string, value reflect.Value) {
	kind := value.Kind()
	absent := value.IsZero() || (kind == reflect.Slice || kind == reflect.Map) && value.Len() == 0
	switch {
	case absent && c.required:
		parent.child(name).required("")
		return
	case absent && (kind == reflect.Pointer || kind == reflect.String && !c.evenBlank), len(c.whole)+len(c.each) == 0:
		return
	}
	at, value := parent.child(name), reflect.Indirect(value)
	for _, check := range c.whole {
		check(at, value)
	}
	for _, check := range c.each {
		if kind != reflect.Slice {
			check(at, value)
			continue
		}
		for i := range value.Len() {
			check(at.index(i), value.Index(i))
		}
	}
}

func compileChecks(rules schemas.Rules) (c checks) {
	for _, rule := range slices.Sorted(maps.Keys(rules)) {
		switch bound := rules[rule]; rule {
		case "closed", "default":
		case "required":
			c.required = true
		case "evenBlank":
			c.evenBlank = true
		case "immutable":
			c.immutable = true
		case "unique":
			c.whole = append(c.whole, checkUnique)
		case "maxItems":
			c.whole = append(c.whole, checkMaxItems(int(number(bound))))
		default:
			c.each = append(c.each, valueCheck(rule, bound))
		}
	}
	return c
}

func valueCheck(rule, bound string) check {
	switch rule {
	case "nested":
		return place.checkStruct
	case "enum":
		allowed := strings.Split(bound, ",")
		return func(at place, value reflect.Value) { oneOf(at, value.String(), allowed...) }
	case "format":
		form := formNamed(bound)
		return func(at place, value reflect.Value) { at.is(value.String(), form) }
	case "min":
		least := number(bound)
		return func(at place, value reflect.Value) { atLeast(at, new(value.Int()), least) }
	case "max":
		most := number(bound)
		return func(at place, value reflect.Value) {
			if value.Int() > most {
				at.invalidf(value.Int(), "must be less than or equal to %d", most)
			}
		}
	case "maxLength":
		most := int(number(bound))
		return func(at place, value reflect.Value) {
			if value.Len() > most {
				at.tooLong(most)
			}
		}
	}
	panic("there is no rule called " + rule)
}

func checkUnique(at place, list reflect.Value) {
	seen := sets.New[any]()
	for i := range list.Len() {
		unique(at.index(i), list.Index(i).Interface(), seen)
	}
}

func checkMaxItems(most int) check {
	return func(at place, list reflect.Value) {
		if list.Len() > most {
			at.note(field.TooMany(at.path, list.Len(), most))
		}
	}
}

// number reads a bound as Go would, so that a file's mode can be written 0o777.
func number(bound string) int64 {
	n, err := strconv.ParseInt(bound, 0, 64)
	if err != nil {
		panic(err)
	}
	return n
}

package kinds

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds/schemas"
)

// A shape joins a Go struct to what package schemas says of its fields. It is made on first use, and never changes.
type shape struct {
	model      string
	goType     reflect.Type
	attributes []*attribute
	swept      []*attribute // those that may be filled in or dropped, or hold one that may
}

// An attribute is a field as JSON has it: those of an embedded struct belong to the outer one.
type attribute struct {
	name  string
	index []int
	inner *shape // of the struct that it holds, directly or in a pointer, a list or a map
	rules schemas.Rules

	later    bool          // the library has it, and the release that we answer as does not
	closed   bool          // it is behind a closed feature gate
	fallback reflect.Value // its default, if it has one
	checks   checks
}

var shapes sync.Map // of reflect.Type to *shape

// shapeOf returns nil for a type that has no recorded fields.
func shapeOf(goType reflect.Type) *shape {
	known, found := shapes.Load(goType)
	if !found {
		known, _ = shapes.LoadOrStore(goType, newShape(goType))
	}
	return known.(*shape)
}

func newShape(goType reflect.Type) *shape {
	named, ok := reflect.Zero(goType).Interface().(interface{ OpenAPIModelName() string })
	if !ok {
		return nil
	}
	s := &shape{model: named.OpenAPIModelName(), goType: goType}
	fields, rules := schemas.Fields(s.model), schemas.RulesOf(s.model)
	if fields == nil {
		return nil
	}
	for _, f := range jsonFields(goType) {
		a := &attribute{name: f.Name, index: f.Index, rules: rules[f.Name]}
		if _, exists := fields[a.name]; exists {
			a.compile(f.Type)
		} else {
			a.later = true
		}
		s.attributes = append(s.attributes, a)
		if a.later || a.closed || a.fallback.IsValid() || a.inner != nil && len(a.inner.swept) > 0 {
			s.swept = append(s.swept, a)
		}
	}
	return s
}

// jsonFields returns a struct's fields under the names that JSON gives them.
func jsonFields(goType reflect.Type) (fields []reflect.StructField) {
	for f := range goType.Fields() {
		if f.Name, _, _ = strings.Cut(f.Tag.Get("json"), ","); f.Name != "" {
			fields = append(fields, f)
		} else if f.Anonymous {
			for _, inner := range jsonFields(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		}
	}
	return fields
}

// compile panics if a rule is misspelled, which TestEveryKindHasASchema would show.
func (a *attribute) compile(goType reflect.Type) {
	held := goType
	for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, held.Kind()) {
		held = held.Elem()
	}
	if held.Kind() == reflect.Struct {
		a.inner = shapeOf(held)
	}
	_, a.closed = a.rules["closed"]
	if text, found := a.rules["default"]; found {
		a.fallback = reflect.New(held).Elem()
		if err := json.Unmarshal([]byte(text), a.fallback.Addr().Interface()); err != nil {
			panic(fmt.Sprintf("the default of %s: %v", a.name, err))
		}
	}
	a.checks = compileChecks(a.rules)
}

// A visit sees one field, and reports whether it dropped it.
type visit func(a *attribute, value reflect.Value) bool

// sweep visits the fields of an object that may be filled in or dropped, and returns the paths of the dropped.
func sweep(obj Object, visit visit) []string {
	value := reflect.ValueOf(obj).Elem()
	if s := shapeOf(value.Type()); s != nil {
		return s.sweep(value, visit)
	}
	return nil
}

// sweep builds a path only on the way back from a dropped field, so that the usual case allocates nothing.
func (s *shape) sweep(value reflect.Value, visit visit) (dropped []string) {
	switch value.Kind() {
	case reflect.Pointer:
		return s.sweep(value.Elem(), visit)
	case reflect.Slice:
		for i := range value.Len() {
			for _, path := range s.sweep(value.Index(i), visit) {
				dropped = append(dropped, fmt.Sprintf("[%d]%s", i, path))
			}
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			item := reflect.New(s.goType).Elem() // A map's item cannot be changed where it is.
			item.Set(value.MapIndex(key))
			for _, path := range s.sweep(item, visit) {
				value.SetMapIndex(key, item)
				dropped = append(dropped, "."+key.String()+path)
			}
		}
	case reflect.Struct:
		for _, a := range s.swept {
			if field := value.FieldByIndex(a.index); visit(a, field) {
				dropped = append(dropped, "."+a.name)
			} else if a.inner != nil {
				for _, path := range a.inner.sweep(field, visit) {
					dropped = append(dropped, "."+a.name+path)
				}
			}
		}
	default: // a nil pointer
	}
	return dropped
}

// conform drops a field that the release lacks, and fills in one that has a default.
func conform(a *attribute, value reflect.Value) bool {
	switch {
	case a.later && !value.IsZero():
		value.SetZero()
		return true
	case a.fallback.IsValid() && value.IsZero():
		if value.Kind() == reflect.Pointer {
			value.Set(reflect.New(a.fallback.Type()))
		}
		reflect.Indirect(value).Set(a.fallback)
	}
	return false
}

// dropClosed drops the fields that are behind closed feature gates, without a word, as Kubernetes does.
// An object that already uses one keeps it. For a create, old is nil.
func dropClosed(obj, old Object) {
	sweep(obj, func(a *attribute, value reflect.Value) bool {
		if a.closed && !value.IsZero() && (old == nil || !uses(old, a)) {
			value.SetZero()
			return true
		}
		return false
	})
}

func uses(obj Object, wanted *attribute) (found bool) {
	sweep(obj, func(a *attribute, value reflect.Value) bool {
		found = found || a == wanted && !value.IsZero()
		return false
	})
	return found
}

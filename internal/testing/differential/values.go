package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// valid returns a value that is likely to be accepted: a sample's, or one made from the schema.
func (g *generator) valid(s *schema, depth int) any {
	if seen := g.seen[s]; len(seen) > 0 && g.chance(85) {
		return pick(g, seen)
	}
	switch {
	case len(s.Enum) > 0:
		return pick(g, s.Enum)
	case typedValues[s.name] != nil:
		return typedValues[s.name][0]
	case s.Format == "byte":
		return "AAAA"
	case s.Type == "string" && len(s.words) > 0 && g.chance(50):
		return pick(g, s.words)
	case s.Type == "string":
		return meaningful(s.field)[0]
	case s.Type == "integer" || s.Type == "number":
		return int64(1 + g.IntN(3))
	case s.Type == "boolean":
		return g.chance(50)
	case s.Items != nil:
		return []any{g.valid(s.Items, depth+1)}
	case s.AdditionalProperties != nil:
		return object{keysFor(s)[0]: g.valid(s.AdditionalProperties, depth+1)}
	}
	fields := object{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if slices.Contains(s.Required, name) || depth < 3 && g.IntN(len(s.Properties)+1) == 0 {
			fields[name] = g.valid(s.Properties[name], depth+1)
		}
	}
	return fields
}

// change returns an edit of one field of an object.
func (g *generator) change(s *schema, obj object, at string) edit {
	old := valueAt(obj, at)
	switch {
	case old != nil && g.chance(12):
		return edit{at: nil}
	case g.chance(1):
		return edit{at: pick(g, []any{"text", int64(7), 1.5, true, []any{"text"}, object{"unknown": "text"}})}
	case g.chance(15) || old == nil && s.Type != "string" && s.AdditionalProperties == nil && g.chance(45):
		return edit{at: g.valid(s, 0)}
	case typedValues[s.name] != nil:
		return edit{at: pick(g, typedValues[s.name])}
	case s.Format == "byte":
		return edit{at: pick(g, []string{"", "AAAA", "e30=", "not base64"})}
	case s.Type == "string":
		return edit{at: g.text(s, obj, old)}
	case s.Type == "integer" || s.Type == "number":
		return edit{at: g.number(s, old)}
	case s.Type == "boolean":
		return edit{at: old != true && (old != nil || g.chance(65))}
	case s.Items != nil:
		return g.changeList(s, at, old)
	case s.AdditionalProperties != nil:
		return g.changeMap(s, obj, at)
	case s.Properties == nil:
		return edit{at: pick(g, anyValues)}
	case g.chance(40):
		return edit{at: object{}}
	}
	return edit{at: g.valid(s, 0)}
}

func (g *generator) text(s *schema, obj object, old any) any {
	was, _ := old.(string)
	switch roll := g.IntN(100); {
	case roll < 10:
		return ""
	case roll < 50 && len(s.Enum) > 0:
		return pick(g, s.Enum)
	case roll < 25 && len(s.words) > 0:
		return pick(g, s.words)
	case roll < 50:
		return pick(g, meaningful(s.field))
	case roll < 58:
		return g.namesake(obj, s.field)
	case roll < 66 && was != "":
		return pick(g, []string{was + "1", strings.ToUpper(was), strings.ToLower(was), was + ".", " " + was, was + "/x", was + "-"})
	case roll < 78:
		return strings.Repeat("a", g.size(s, []int64{15, 32, 63, 63, 64, 128, 253, 253, 256, 1024, 4096}, 40000))
	}
	return pick(g, oddStrings)
}

// namesake returns a string from elsewhere in the object, from a field of the same name if there is one.
func (g *generator) namesake(obj object, field string) any {
	all := slices.Sorted(maps.Keys(leaves(obj)))
	same := slices.DeleteFunc(slices.Clone(all), func(at string) bool { return !strings.HasSuffix(strings.ToLower(field), path.Base(at)) })
	if len(same) > 1 {
		all = same
	}
	text, _ := valueAt(obj, pick(g, append(all, "kind"))).(string)
	return text
}

// size returns a length at or just past a bound: one that the description names, or a usual one.
func (g *generator) size(s *schema, usual []int64, limit int) int {
	if len(s.numbers) > 0 && g.chance(50) {
		usual = s.numbers
	}
	return int(min(pick(g, usual)+g.Int64N(2), int64(limit)))
}

func (g *generator) number(s *schema, old any) int64 {
	was, _ := old.(int64)
	switch roll := g.IntN(100); {
	case roll < 35:
		return g.Int64N(3) - 1
	case roll < 50:
		return was + g.Int64N(2)*2 - 1
	case roll < 70 && len(s.numbers) > 0:
		return pick(g, s.numbers) + g.Int64N(3) - 1
	}
	return pick(g, bounds) + g.Int64N(2)
}

func (g *generator) changeList(s *schema, at string, old any) edit {
	items, _ := old.([]any)
	if len(items) == 0 {
		items = []any{g.valid(s.Items, 0)}
	}
	switch roll := g.IntN(100); {
	case roll < 15:
		return edit{at: []any{}}
	case roll < 45:
		return edit{at: append(slices.Clone(items), pick(g, items))}
	case roll < 75:
		return edit{at: append(slices.Clone(items), g.valid(s.Items, 0))}
	case roll < 82:
		items = slices.Clone(items)
		slices.Reverse(items)
		return edit{at: items}
	}
	many := make([]any, g.size(s, []int64{2, 3, 4, 8, 16, 20, 32, 64, 100, 128, 256, 1000}, 30000/(len(compact(items[0]))+20)))
	for i := range many {
		many[i] = numbered(items[0], i)
	}
	return edit{at: many}
}

// numbered makes an item of a list differ from its copies.
func numbered(item any, i int) any {
	switch item := item.(type) {
	case string:
		if prefix, isAddress := strings.CutSuffix(item, ".0.1"); isAddress {
			return fmt.Sprint(prefix, ".", i/250, ".", 1+i%250)
		}
		return fmt.Sprint(item, i)
	case int64:
		return item + int64(i)
	case object:
		for _, key := range []string{"name", "key", "port", "type"} {
			if item[key] != nil {
				return edited(item, edit{key: numbered(item[key], i)})
			}
		}
	}
	return item
}

func (g *generator) changeMap(s *schema, obj object, at string) edit {
	value := g.valid(s.AdditionalProperties, 0)
	switch roll := g.IntN(100); {
	case roll < 8:
		return edit{at: object{}}
	case roll < 14:
		many := object{}
		for i := range g.size(s, []int64{8, 32, 64, 512}, 30000/(len(compact(value))+20)) {
			many[fmt.Sprint("key", i)] = value
		}
		return edit{at: many}
	case roll < 75 && (s.field == "annotations" || s.field == "labels"):
		key := pick(g, slices.Sorted(maps.Keys(wellKnown[s.field])))
		return edit{join(at, strings.ReplaceAll(key, "/", "~")): pick(g, wellKnown[s.field][key])}
	}
	key := pick(g, keysFor(s))
	if g.chance(20) {
		key = pick(g, []string{"", "Not Valid!", "a/b/c", "..", "-a", strings.Repeat("a", 64), strings.Repeat("a", 254)})
	}
	if at = join(at, strings.ReplaceAll(key, "/", "~")); g.chance(50) {
		return edit{at: value}
	}
	return g.change(s.AdditionalProperties, obj, at)
}

func keysFor(s *schema) []string {
	if s.AdditionalProperties.name == "Quantity" || strings.Contains(s.field, "Resource") {
		return resourceNames
	}
	return []string{"app", "example.com/key", "Key_1", "a.b", "kubernetes.io/hostname", "beta.kubernetes.io/os", "tls.crt", ".dockercfg"}
}

// meaningful returns strings that suit a field's name, a valid one first.
func meaningful(field string) []string {
	for _, v := range vocabulary {
		if v.fields.MatchString(field) {
			return v.values
		}
	}
	return names
}

package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A line is something that happened to an object. Lines that differ only in its name are one matter.
type line struct {
	text, name string
	times      int // zero is once
}

// fold makes one line of each matter, in the words and at the place of its last.
func fold(lines []line) []string {
	type matter struct {
		text        string
		last, times int
		names       map[string]bool
	}
	byKey := map[string]*matter{}
	for i, l := range lines {
		key := uids.ReplaceAllString(withoutName(l.text, l.name), "")
		m := byKey[key]
		if m == nil {
			m = &matter{names: map[string]bool{}}
			byKey[key] = m
		}
		m.text, m.last, m.times, m.names[l.name] = l.text, i, m.times+max(l.times, 1), true
	}
	var folded []string
	for _, m := range slices.SortedFunc(maps.Values(byKey), func(a, b *matter) int { return cmp.Compare(a.last, b.last) }) {
		switch {
		case len(m.names) > 1:
			m.text += fmt.Sprintf(" (%d× for %d objects)", m.times, len(m.names))
		case m.times > 1:
			m.text += fmt.Sprintf(" (%d×)", m.times)
		}
		folded = append(folded, m.text)
	}
	return folded
}

var (
	uids  = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	words = regexp.MustCompile(`[\w.-]+`)
)

// withoutName leaves alone the words of which a short name happens to be a part.
func withoutName(text, name string) string {
	return words.ReplaceAllStringFunc(text, func(word string) string {
		if word == name {
			return ""
		}
		return word
	})
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

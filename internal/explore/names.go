package explore

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// generatedLength is that of the suffix which the server adds to a generateName.
const generatedLength = 5

var uidPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// An id is what an object is called in every run. A * stands for the part of its name that is left to chance, so
// several objects can share one.
type id struct{ group, kind, name string }

func (i id) String() string { return i.kind + " " + i.name }

// plainID hides the chance that can be seen in one object alone: a generated suffix, and UIDs.
func plainID(o *object) id {
	name := o.GetName()
	if prefix := o.GetGenerateName(); prefix != "" && len(name) > generatedLength {
		// The server may have cut the prefix short. A StatefulSet's Pods have one too, and an ordinal after it.
		if stem := name[:len(name)-generatedLength]; stem == prefix || len(name) == 63 && strings.HasPrefix(prefix, stem) {
			name = stem + "*"
		}
	}
	return id{o.GroupVersionKind().Group, o.GetKind(), uidPattern.ReplaceAllString(path.Join(o.GetNamespace(), name), "*")}
}

// names knows which other names are left to chance: those that differ between the clean runs. A nil one knows none.
type names struct {
	stable   map[id]bool
	prefixes []id
}

func learnNames(histories []*history) *names {
	seenIn := map[id][]int{}
	for run, h := range histories {
		for _, c := range h.allChanges() {
			if i := plainID(c.latest()); !slices.Contains(seenIn[i], run) {
				seenIn[i] = append(seenIn[i], run)
			}
		}
	}
	n := &names{stable: map[id]bool{}}
	for i, runs := range seenIn {
		if len(runs) > 1 {
			n.stable[i] = true
			delete(seenIn, i)
		}
	}
	for i, runs := range seenIn {
		prefix, found := id{group: i.group, kind: i.kind}, false
		for other, otherRuns := range seenIn {
			if other.group == i.group && other.kind == i.kind && otherRuns[0] != runs[0] {
				prefix.name, found = max(prefix.name, sharedWords(i.name, other.name)), true
			}
		}
		if found && !slices.Contains(n.prefixes, prefix) {
			n.prefixes = append(n.prefixes, prefix)
		}
	}
	// Two random words can be the same, or begin so. Then the shorter prefix is the true one.
	all := slices.Clone(n.prefixes)
	n.prefixes = slices.DeleteFunc(n.prefixes, func(p id) bool {
		return slices.ContainsFunc(all, func(shorter id) bool { return shorter != p && shorter.covers(p) })
	})
	return n
}

func (i id) covers(other id) bool {
	return i.group == other.group && i.kind == other.kind && strings.HasPrefix(other.name, i.name)
}

// sharedWords is the beginning that two names have in common, up to a separator.
func sharedWords(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a[:strings.LastIndexAny(a[:same], "/-.:")+1]
}

func (n *names) of(o *object) id {
	i := plainID(o)
	if n == nil || n.stable[i] {
		return i
	}
	for _, prefix := range n.prefixes {
		if prefix.covers(i) {
			prefix.name += "*"
			return prefix
		}
	}
	return i
}

// aliases returns what turns the values that one run was dealt into words that all runs share. A reference to an
// object stays a reference, and one to an object that is gone says so.
func (n *names) aliases(changes []change) *strings.Replacer {
	words := map[string]string{}
	for _, c := range changes {
		o, gone := c.latest(), ""
		if c.after == nil {
			gone = " (gone)"
		}
		i := n.of(o)
		if uid := string(o.GetUID()); uid != "" {
			words[uid] = "<UID of " + i.String() + gone + ">"
		}
		if name := path.Base(i.name); name != o.GetName() && o.GetName() != "" {
			words[o.GetName()] = name
		}
		for _, field := range [][]string{{"status", "podIP"}, {"spec", "clusterIP"}} {
			if address, _, _ := unstructured.NestedString(o.Object, field...); strings.Contains(address, ".") {
				words[address] = "<address>"
			}
		}
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(words), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, value, words[value])
	}
	return strings.NewReplacer(pairs...)
}

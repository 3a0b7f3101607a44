package explore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The kinds of symptom, from the most telling. The first few are beyond repair: no waiting will undo them.
const (
	exited = iota
	restless
	ledTwice
	brokeInvariant
	createdTooOften
	deletedTooOften
	stuck
	leftOver
	missing
	fieldsDiffer
	stepFailed
)

// A symptom is one way in which a run differs from the clean ones.
type symptom struct {
	kind   int
	about  id
	text   string
	detail []string // a diff, or somebody's output
}

func (s symptom) beyondRepair() bool { return s.kind < stuck }

// records are the kinds that Kubernetes keeps for each state that a workload has been in.
var records = []string{"ControllerRevision", "ReplicaSet", "PersistentVolumeClaim"}

// A comparison sets one id of a run beside the same in the clean runs.
type comparison struct {
	id       id
	got      facts
	clean    []facts
	hidden   bool // the controller may have missed a state
	expected []expectation
}

// compare returns the symptoms of a state.
func compare(got state, clean []state, hidden bool, expected []expectation) (symptoms []symptom) {
	was := map[id]fields{}
	for _, s := range append(slices.Clone(clean), got) {
		for i, f := range s {
			was[i] = f.was
		}
	}
	for _, i := range slices.SortedFunc(maps.Keys(was), func(a, b id) int { return cmp.Compare(a.String(), b.String()) }) {
		factsIn := func(s state) facts {
			if f, changed := s[i]; changed {
				return f
			}
			return facts{is: was[i]}
		}
		c := comparison{id: i, got: factsIn(got), hidden: hidden, expected: expected}
		for _, s := range clean {
			c.clean = append(c.clean, factsIn(s))
		}
		// What only the cluster's own controllers write follows from the rest, or from timing.
		if c.inAny(func(f facts) bool { return f.touched }) && !isExpected(expected, i, "") {
			symptoms = slices.Concat(symptoms, c.repeats(), c.ending())
		}
	}
	slices.SortStableFunc(symptoms, func(a, b symptom) int { return cmp.Compare(a.kind, b.kind) })
	return symptoms
}

func (c comparison) inAny(test func(facts) bool) bool {
	return test(c.got) || slices.ContainsFunc(c.clean, test)
}

// bounds are the least and the most of something in the clean runs.
func (c comparison) bounds(of func(facts) int) (least, most int) {
	var all []int
	for _, f := range c.clean {
		all = append(all, of(f))
	}
	return slices.Min(all), slices.Max(all)
}

func (c comparison) symptom(kind int, format string, values ...any) []symptom {
	return []symptom{{kind: kind, about: c.id, text: c.id.String() + fmt.Sprintf(format, values...)}}
}

// repeats finds work that was done too often. Less is no symptom, if the state is right.
func (c comparison) repeats() (symptoms []symptom) {
	// The controller may race the cluster's own to the same end.
	_, created := c.bounds(func(f facts) int { return f.created[controller] + f.created[builtIn] })
	if got := c.got.created[controller]; got > created {
		symptoms = c.symptom(createdTooOften, " was created %s; in a clean run, %s", times(got), times(created))
	}
	_, deleted := c.bounds(func(f facts) int { return f.deleted[controller] + f.deleted[builtIn] })
	if got := c.got.deleted[controller]; got > deleted && !c.onlyTidied(got-deleted) {
		symptoms = append(symptoms, c.symptom(deletedTooOften, " was deleted %s more than in a clean run", times(got-deleted))...)
	}
	return symptoms
}

// onlyTidied reports whether the controller's further deletes only match further creates by the cluster.
func (c comparison) onlyTidied(further int) bool {
	_, created := c.bounds(func(f facts) int { return f.created[builtIn] })
	return c.hidden && c.got.created[builtIn]-created >= further
}

func times(n int) string {
	if words := []string{"never", "once", "twice"}; n < len(words) {
		return words[n]
	}
	return fmt.Sprint(n, " times")
}

// ending compares what exists.
func (c comparison) ending() []symptom {
	least, most := c.bounds(func(f facts) int { return f.net })
	_, terminating := c.bounds(func(f facts) int { return f.terminating })
	clusters := c.inAny(func(f facts) bool { return f.created[builtIn] > 0 && f.created[controller]+f.created[workload] == 0 })
	tidied, _ := c.bounds(func(f facts) int { return f.deleted[controller] })
	switch got := c.got.net; {
	case c.got.terminating > terminating:
		return c.symptom(stuck, " is stuck in deletion, with the finalizers %s", c.got.finalizers)
	case c.hidden && got < least && slices.Contains(records, c.id.kind):
		return nil
	case got > most && (!clusters || tidied > 0) && most <= 0:
		return c.symptom(leftOver, " exists, and in a clean run does not")
	case got > most && (!clusters || tidied > 0):
		return c.symptom(leftOver, ": there are %d, and in a clean run %d", got, most)
	case got < least && !clusters && got <= 0:
		return c.symptom(missing, " is missing")
	case got < least && !clusters:
		return c.symptom(missing, ": there are %d, and in a clean run %d", got, least)
	case got != least || got != most:
		return nil
	}
	if diff := c.diff(); len(diff) > 0 {
		symptoms := c.symptom(fieldsDiffer, " differs (- clean, + with the fault)")
		symptoms[0].detail = diff
		return symptoms
	}
	return nil
}

func (c comparison) diff() (lines []string) {
	all := []fields{c.got.is}
	for _, f := range c.clean {
		all = append(all, f.is)
	}
	paths := pathsOf(all...)
	// Where the clean runs do not even have the same keys, another new key is no surprise.
	loose := map[string]bool{}
	for _, path := range paths {
		if least, most := c.presence(path); least != most {
			loose[parent(path)] = true
		}
	}
	for _, path := range paths {
		want, got := c.clean[0].is[path], c.got.is[path]
		least, most := c.presence(path)
		byChance := slices.ContainsFunc(c.clean, func(f facts) bool { return !slices.Equal(f.is[path], want) })
		switch {
		case slices.Equal(significant(want), significant(got)), !c.ours(path), c.incidental(path, want):
		case least != most, most == 0 && loose[parent(path)], byChance && len(got) > 0:
		default:
			lines = slices.Concat(lines, diffLine("-", path, want), diffLine("+", path, got))
		}
	}
	return lines
}

func (c comparison) presence(path string) (least, most int) {
	return c.bounds(func(f facts) int { return min(len(f.is[path]), 1) })
}

// ours is false for a field that the cluster sets and the controller never does, such as a Pod's node.
func (c comparison) ours(path string) bool {
	return c.inAny(func(f facts) bool { return f.ours[path] }) || !c.inAny(func(f facts) bool { return f.theirs[path] })
}

// incidental is true for what the server deals out, for what counts or dates the states that the controller has
// seen, and for what the user expects to differ.
func (c comparison) incidental(path string, clean []string) bool {
	dealt := c.id.kind == "Service" && strings.HasSuffix(strings.ToLower(path), "nodeport")
	counts := path == "revision" || strings.HasPrefix(path, "metadata.annotations.deployment.kubernetes.io/")
	return dealt || c.hidden && (counts || slices.Contains(clean, someTime) || c.neverRaised(path)) || isExpected(c.expected, c.id, path)
}

// neverRaised is true within a condition that is absent here, and False in a clean run because it once was True.
func (c comparison) neverRaised(path string) bool {
	status := parent(path) + ".status"
	return strings.HasPrefix(path, "status.conditions[") && len(c.got.is[status]) == 0 && slices.Equal(c.clean[0].is[status], []string{"False"})
}

func parent(path string) string { return path[:max(0, strings.LastIndexAny(path, ".["))] }

func diffLine(sign, path string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	text := []rune(strings.Join(strings.Fields(strings.Join(values, ", ")), " "))
	if len(text) > 80 {
		text = append(text[:79], '…')
	}
	return []string{fmt.Sprintf("%s %s: %s", sign, path, string(text))}
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A report counts trials and groups their differences by cause. Any goroutine may add to it.
type report struct {
	examples int // how many to keep of each cause

	mu                   sync.Mutex
	trials, major, minor int
	groups               map[groupKey]*group
	notes                []string
}

type groupKey struct {
	cause string
	known string // the entry of docs/differences.md that names it, if one does
}

type group struct {
	groupKey
	count    int
	topics   map[string]bool
	examples []string // the shortest first
}

func newReport(examples int) *report {
	return &report{examples: examples, groups: map[groupKey]*group{}}
}

// add counts a trial. The topic is what it was about, such as "Service update", and the example a few lines that
// show the difference, if there is one.
func (r *report) add(topic string, d difference, example string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trials++
	switch {
	case d.cause == "":
		return
	case d.minor:
		r.minor++
	default:
		r.major++
	}
	key := groupKey{d.cause, knownAs(topic, d)}
	if r.groups[key] == nil {
		r.groups[key] = &group{groupKey: key, topics: map[string]bool{}}
	}
	g := r.groups[key]
	g.count++
	g.topics[topic] = true
	g.examples = append(g.examples, strings.TrimSpace(example+"\n"+d.detail))
	slices.SortFunc(g.examples, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	g.examples = g.examples[:min(len(g.examples), r.examples)]
}

// isNew reports whether a difference is the first of an unknown cause, and so is worth shrinking.
func (r *report) isNew(topic string, d difference) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return d.cause != "" && knownAs(topic, d) == "" && r.groups[groupKey{cause: d.cause}] == nil
}

// note adds a line to the summary.
func (r *report) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// print and verdict are for when the trials are over.
func (r *report) print(w io.Writer, showKnown bool) {
	known := map[string]int{}
	for _, g := range slices.SortedFunc(maps.Values(r.groups), func(a, b *group) int {
		return cmp.Or(b.count-a.count, cmp.Compare(a.cause, b.cause))
	}) {
		if g.known != "" {
			if known[g.known] += g.count; !showKnown {
				continue
			}
		}
		fmt.Fprintf(w, "%d× %s  (%s)\n", g.count, shorten(g.cause, 200), shorten(strings.Join(slices.Sorted(maps.Keys(g.topics)), ", "), 100))
		for _, example := range g.examples {
			fmt.Fprintf(w, "    %s\n", strings.ReplaceAll(example, "\n", "\n      "))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(known)) {
		fmt.Fprintf(w, "%d× known: %s\n", known[name], name)
	}
	for _, note := range r.notes {
		fmt.Fprintln(w, note)
	}
	agree := func(differ int) float64 { return 100 * float64(r.trials-differ) / float64(max(r.trials, 1)) }
	fmt.Fprintf(w, "Of %d trials, %.3f%% agree on the code and the stored object (%d do not), and %.3f%% on everything (%d do not).\n",
		r.trials, agree(r.major), r.major, agree(r.major+r.minor), r.major+r.minor)
}

func (r *report) verdict() error {
	unknown := 0
	for key := range r.groups {
		if key.known == "" {
			unknown++
		}
	}
	switch {
	case r.trials == 0:
		return errors.New("nothing was compared")
	case unknown > 0:
		return fmt.Errorf("%d causes of difference are not known", unknown)
	case 200*r.minor > r.trials:
		// The causes of these are known only in general, so their number is what holds them back.
		return fmt.Errorf("%d trials differ in field paths or warnings, which is more than 1 in 200", r.minor)
	}
	return nil
}

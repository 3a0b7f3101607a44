package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A difference is how two answers to one trial disagree. The zero value is agreement.
type difference struct {
	// cause is the same for differences that one rule would mend.
	cause string
	// minor means that the code and the stored object agree.
	minor bool
	// detail is what only one side has.
	detail string
}

func compare(theirs, ours answer) difference {
	fields, firstField := disagreement(theirs.Fields, ours.Fields)
	if theirs.Code != ours.Code {
		return difference{cause: strings.TrimSpace(fmt.Sprintf("%d, not %d %s", ours.Code, theirs.Code, firstField))}
	}
	if stored, first := disagreement(theirs.Stored, ours.Stored); stored != "" {
		return difference{cause: "stored: " + first, detail: stored}
	}
	if theirs.Reason != ours.Reason {
		return difference{cause: fmt.Sprintf("reason %q, not %q", ours.Reason, theirs.Reason), minor: true}
	}
	if fields != "" {
		return difference{cause: "blamed: " + firstField, minor: true, detail: fields}
	}
	if warnings, first := disagreement(theirs.Warnings, ours.Warnings); warnings != "" {
		return difference{cause: "warned: " + first, minor: true, detail: warnings}
	}
	return difference{}
}

// disagreement describes the items that only one of two sorted lists has, and the first of them in general terms.
func disagreement(theirs, ours []string) (all, first string) {
	var items []string
	note := func(label string, list, other []string) {
		for _, item := range list {
			if _, found := slices.BinarySearch(other, item); !found {
				items = append(items, label+" "+item)
			}
		}
	}
	note("lacks", theirs, ours)
	note("adds", ours, theirs)
	if len(items) == 0 {
		return "", ""
	}
	return shorten(strings.Join(items, ", "), 700), particulars.ReplaceAllString(items[0], "")
}

// particulars are indexes, keys, values, and the way to a Pod's template.
var particulars = regexp.MustCompile(`(?s)\[[^\]]*\]|/\d+\b|=.*|(spec[./])?(jobTemplate[./]spec[./])?\btemplate[./]`)

// shrink leaves out every step that is not needed for the steps to fail.
func shrink[T any](steps []T, fail func([]T) bool) []T {
	for i := len(steps) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(steps), i, i+1); fail(fewer) {
			steps = fewer
		}
	}
	return steps
}

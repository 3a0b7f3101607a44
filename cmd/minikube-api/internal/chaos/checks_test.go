package chaos

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// sound returns a history that passes every check. Its times are in the order of its operations.
func sound() *history {
	h := &history{
		operations: []operation{
			0: {verb: create, key: "a", value: "a1", outcome: done, revision: 11},
			1: {verb: create, key: "a", value: "a2", outcome: exists},
			2: {verb: update, key: "a", expect: "a1", value: "a3", outcome: done, revision: 12},
			3: {verb: update, key: "a", expect: "a1", value: "a4", outcome: conflict},
			4: {verb: patch, key: "a", value: "a5", outcome: unknown}, // takes effect after the next read
			5: {verb: get, key: "a", value: "a3", outcome: done, revision: 12},
			6: {verb: list, key: "a", value: "a5", outcome: done, revision: 13},
			7: {verb: patch, key: "a", value: "a6", outcome: unknown}, // never takes effect
			8: {verb: patch, key: "a", value: "a7", outcome: refused},

			9:  {verb: create, key: "b", value: "b1", outcome: done, revision: 14},
			10: {verb: remove, key: "b", outcome: done},
			11: {verb: get, key: "b", outcome: notFound},
			12: {verb: create, key: "b", value: "b2", outcome: done, revision: 16},
			13: {verb: get, key: "b", outcome: unknown},
		},
		final:    snapshot{map[string]version{"a": {"a5", 13}, "b": {"b2", 16}}, 20},
		terms:    []term{{0, "x"}, {0, "x"}, {1, "y"}, {2, "x"}},
		hashes:   []hash{{member: "etcd-1", sum: 7}, {member: "etcd-2", sum: 7}},
		workload: &workload{wanted: 3, reported: 3, pods: 3, ready: 3, observed: true},
		growth:   &growth{},
	}
	for i := range h.operations {
		h.operations[i].sent, h.operations[i].answered = time.Duration(2*i+1)*time.Second, time.Duration(2*i+2)*time.Second
	}
	events := []event{
		{"ADDED", "a", version{"a1", 11}}, {"MODIFIED", "a", version{"a3", 12}}, {"MODIFIED", "a", version{"a5", 13}},
		{"ADDED", "b", version{"b1", 14}}, {"DELETED", "b", version{"b1", 15}}, {"ADDED", "b", version{"b2", 16}},
	}
	h.watches = []watchRun{
		{watcher: 0, from: snapshot{revision: 10}, events: slices.Clone(events), last: true},
		// This one was told to list again, and so need not see revisions 12 and 13.
		{watcher: 1, from: snapshot{revision: 10}, events: slices.Clone(events[:1])},
		{watcher: 1, from: snapshot{map[string]version{"a": {"a5", 13}}, 13}, events: slices.Clone(events[3:]), last: true},
	}
	return h
}

func TestASoundHistoryPasses(t *testing.T) {
	for _, check := range checks {
		if v := check(sound()); len(v.Violations) > 0 || v.Skipped {
			t.Error(v)
		}
	}
}

func TestEachCheckCanFail(t *testing.T) {
	drop := func(i int) func(*history) {
		return func(h *history) { h.watches[0].events = slices.Delete(h.watches[0].events, i, i+1) }
	}
	for _, c := range []struct {
		name  string
		check func(*history) Verdict
		spoil func(*history)
		want  string
	}{
		{"stale read", checkLinearizable, func(h *history) { h.operations[5].value = "a1" }, "get a: a1"},
		{"read from the future", checkLinearizable, func(h *history) { h.operations[5].value = "a6" }, "get a: a6"},
		{"read of a refused write", checkLinearizable, func(h *history) { h.operations[4].outcome = refused }, "list a: a5"},
		{"lost update", checkLinearizable, func(h *history) { h.operations[3].outcome = done }, "update a from a1 to a4: ok"},
		{"created twice", checkLinearizable, func(h *history) { h.operations[1].outcome = done }, "create a = a2: ok"},
		{"false conflict", checkLinearizable, func(h *history) { h.operations[2].outcome = conflict }, "to a3: conflict"},
		{"back from the dead", checkLinearizable, func(h *history) { h.operations[11].outcome, h.operations[11].value = done, "b1" }, "get b: b1"},

		{"object gone", checkDurable, func(h *history) { delete(h.final.objects, "a") }, "gone: 1.000s"},
		{"gone, with only an earlier deletion", checkDurable, func(h *history) { delete(h.final.objects, "b") }, "create b = b2"},
		{"rolled back", checkDurable, func(h *history) { h.final.objects["a"] = version{"a1", 11} }, "to a3: ok"},
		{"refused and stored", checkDurable, func(h *history) { h.final.objects["a"] = version{"a7", 17} }, "turned down"},

		{"acknowledged write skipped", checkWatches, drop(1), "watcher 0 missed"},
		{"last event skipped", checkWatches, drop(5), "watcher 0 missed ADDED b = b2"},
		{"deletion skipped by all", checkWatches, func(h *history) { drop(4)(h); h.watches = h.watches[:1] }, `when its copy held "b1"`},
		{"unknown write skipped by all", checkWatches, drop(2), "ends with other objects"},
		{"out of order", checkWatches, func(h *history) { slices.Reverse(h.watches[0].events[1:3]) }, "after revision 13"},
		{"sent twice", checkWatches, func(h *history) { h.watches[1].events = slices.Repeat(h.watches[1].events, 2) }, "after revision 11"},
		{"watchers disagree", checkWatches, func(h *history) { h.watches[1].events[0].value = "a6" }, "another client has"},
		{"refused write seen", checkWatches, func(h *history) { h.operations[4].outcome = refused }, "nobody wrote"},
		{"applied twice", checkWatches, func(h *history) {
			h.watches[0].events = append(h.watches[0].events, event{"MODIFIED", "a", version{"a5", 17}})
		}, "also took effect at revision 13"},

		{"two holders", checkTerms, func(h *history) { h.terms = append(h.terms, term{1, "z"}) }, "y and z both acquired term 1"},
		{"other data", checkHashes, func(h *history) { h.hashes[1].sum = 8 }, "etcd-2 has 00000008"},
		{"no hash", checkHashes, func(h *history) { h.hashes[1].err = errors.New("down") }, "etcd-2 gave no hash"},
		{"a Pod too many", checkConverged, func(h *history) { h.workload.pods = 4 }, "4 exist"},
		{"a Pod not ready", checkConverged, func(h *history) { h.workload.ready = 2 }, "2 ready"},
		{"status behind", checkConverged, func(h *history) { h.workload.observed = false }, "last change: false"},
		{"a crash", checkMishaps, func(h *history) { h.mishaps = []string{"etcd-1 stopped by itself"} }, "by itself"},
	} {
		h := sound()
		c.spoil(h)
		if v := c.check(h); len(v.Violations) == 0 || !strings.Contains(v.Counts+strings.Join(v.Violations, "\n"), c.want) {
			t.Errorf("%s: want a violation with %q, got:\n%v", c.name, c.want, v)
		}
	}
}

func TestAViolationIsDrawn(t *testing.T) {
	r := &run{Config: Config{Rate: 100, Dir: filepath.Join(t.TempDir(), "new")}, history: *sound()}
	r.history.operations[5].value = "a1"
	r.history.strikes = []strike{{step: Step{action: "member kill", args: []string{"leader"}}, at: 4 * time.Second}}
	var report Report
	if err := r.judge(&report); err != nil || report.Passed() {
		t.Fatalf("passed: %t, error: %v", report.Passed(), err)
	}
	if page, err := os.ReadFile(report.Picture); !strings.Contains(string(page), "get a: a1") || !strings.Contains(string(page), "member kill leader") {
		t.Errorf("the picture lacks the read or the fault: %v", err)
	}
}

func TestLongestSilence(t *testing.T) {
	acknowledged := []operation{{answered: 1}, {answered: 50}, {answered: 52}, {answered: 70}, {answered: 60}}
	for from, want := range map[time.Duration]time.Duration{0: 49, 30: 20, 51: 10, 70: 0} {
		if got := longestSilence(acknowledged, from); got != want {
			t.Errorf("from %d: got %d, want %d", from, got, want)
		}
	}
}

func TestEachKindOfGrowthFails(t *testing.T) {
	allowed := usage{1, 1, 1, 1}
	for what, after := range map[string]usage{"goroutines": {goroutines: 2}, "descriptors": {descriptors: 2}, "heap": {heap: 2}, "disk": {disk: 2}} {
		if got := checkGrowth(&history{growth: &growth{after: after, allowed: allowed}}).Violations; len(got) != 1 || !strings.Contains(got[0], what) {
			t.Errorf("for %s the violations are %q", what, got)
		}
	}
}

package raftlab

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var runs = flag.Int("runs", 1000, "how many seeded random runs to check")

// wander gives a lab 100 random commands. Those that make no sense at the time are refused, and change nothing.
func wander(t *testing.T, seed uint64, wipes bool) *Lab {
	random := rand.New(rand.NewPCG(seed, 1))
	l := newLab(t, Config{Nodes: []int{1, 2, 3, 3, 3, 4, 5, 5}[random.IntN(8)], Seed: seed})
	anyNode := func() string { return l.nodes[random.IntN(len(l.nodes))].String() }
	anyMessage := func() int { return l.network.sent - random.IntN(len(l.network.inFlight)+1) }
	onOrOff := func() string { return []string{"on", "off"}[random.IntN(2)] }
	for step := range 100 {
		var line string
		switch roll := random.IntN(100); {
		case roll < 20:
			line = fmt.Sprint("tick ", 1+random.IntN(12))
		case roll < 25:
			line = "settle"
		case roll < 37:
			line = fmt.Sprint("deliver ", anyMessage())
		case roll < 42:
			line = fmt.Sprint("drop ", anyMessage())
		case roll < 57:
			line = fmt.Sprintf("propose %s w%d", anyNode(), step)
		case roll < 63:
			line = "read " + anyNode()
		case roll < 70:
			line = "timeout " + anyNode()
		case roll < 73:
			line = "crash " + anyNode()
		case roll < 77 && wipes:
			line = "wipe " + anyNode()
		case roll < 81:
			line = "restart " + anyNode()
		case roll < 84:
			line = "partition leader"
		case roll < 86:
			line = "partition " + anyNode() + "," + anyNode()
		case roll < 91:
			line = "heal"
		case roll < 94:
			line = "snapshot " + anyNode()
		case roll < 96:
			line = fmt.Sprint("add n", 1+random.IntN(len(l.nodes)+1))
		case roll < 98:
			line = "remove " + anyNode()
		case roll < 99:
			line = "prevote " + onOrOff()
		default:
			line = "checkquorum " + onOrOff()
		}
		_, _ = l.Do(line)
	}
	return l
}

func TestRandomRunsAreSafe(t *testing.T) {
	t.Parallel()
	// A run that never gets anywhere is safe too, so count how many reach each hard case.
	reached := map[string]int{
		"commits entr": 0, "discards": 0, "leader's snapshot": 0, "answers the read": 0, "(+n": 0, "(-n": 0,
		"is behind its own": 0, "it comes after entry": 0, "no longer a member": 0, "(CheckQuorum)": 0,
	}
	for seed := range uint64(*runs) {
		l := wander(t, seed, false)
		story := narrate(l.events)
		if len(l.safety.violations) > 0 || strings.Contains(story, "panics") {
			t.Fatalf("seed %d:\n%s\n%s", seed, strings.Join(l.State().Script, "\n"), story)
		}
		for phrase := range reached {
			if strings.Contains(story, phrase) {
				reached[phrase]++
			}
		}
	}
	t.Logf("of %d runs: %v", *runs, reached)
	for phrase, count := range reached {
		if count < *runs/50 {
			t.Errorf("only %d of %d runs say %q", count, *runs, phrase)
		}
	}
}

func TestWipedDisksBreakTheProperties(t *testing.T) {
	t.Parallel()
	unbroken := map[string]bool{
		"Election Safety": true, "Leader Completeness": true, "Log Matching": true, "State Machine Safety": true, "Linearizable Reads": true,
	}
	for seed := range uint64(*runs / 4) {
		l := wander(t, seed, true)
		do(t, l, "show; messages") // the lab outlives its nodes' confusion
		for _, violation := range l.State().Violations {
			property, _, _ := strings.Cut(violation, ":")
			delete(unbroken, property)
		}
	}
	if len(unbroken) > 0 {
		t.Errorf("no run broke %v", unbroken)
	}
}

func TestAScriptRepeatsItsRun(t *testing.T) {
	t.Parallel()
	for seed := range uint64(50) {
		want := wander(t, seed, seed%2 == 0).State()
		again := newLab(t, Config{})
		do(t, again, strings.Join(want.Script, ";"))
		if diff := cmp.Diff(want, again.State()); diff != "" {
			t.Fatalf("seed %d, played again (-first +second):\n%s", seed, diff)
		}
		do(t, again, "tick 30; heal; back 2")
		if diff := cmp.Diff(want, again.State()); diff != "" {
			t.Fatalf("seed %d, after stepping back (-want +got):\n%s", seed, diff)
		}
	}
}

// The followers' leases on a dead leader must age, or none would vote until its own timer ran out.
func TestTheFirstToTimeOutCanWin(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		l := newLab(t, Config{Seed: seed})
		do(t, l, "timeout n1; settle; tick; settle; crash n1")
		first, second := l.State().Nodes[1], l.State().Nodes[2]
		if first.Timer > second.Timer {
			first, second = second, first
		}
		if first.Timer == second.Timer {
			continue
		}
		do(t, l, fmt.Sprintf("tick %d; settle", first.Timer))
		if leader, err := l.find("leader"); err != nil || leader.String() != first.Name {
			t.Fatalf("seed %d: want %s to lead, after:\n%s", seed, first.Name, narrate(l.events))
		}
	}
}

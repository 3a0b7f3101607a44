package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const smallChaos = "chaos --election-timeout 300ms --lease-duration 2s --out out "

func TestChaosPassesAndItsScheduleCanBeEdited(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	if output := s.expect(smallChaos+"--seed 1 --faults 5", 0, "\n5 faults in ", "goroutines: ", "--schedule out/schedule.txt"); strings.Count(output, "\nok  ") != 7 {
		t.Errorf("want seven checks passed:\n%s", output)
	}
	saved, err := os.ReadFile(filepath.Join(s.home, "out", "schedule.txt"))
	if err != nil {
		t.Fatal(err)
	}
	// The edit leaves everything broken, for the run to heal.
	s.save("mine.txt", string(saved)+"member kill etcd-9\napiserver kill apiserver-1\nmember isolate etcd-1\nmember kill all\nawait\n")
	s.expect(smallChaos+"--schedule mine.txt --isolation process --controllers none --nodes 0", 0,
		`refused: there is no member "etcd-9"`, "refused: there is no quorum", "ok    the history is linearizable", "skip  the controllers")
}

func TestChaosCatchesStaleReads(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	// Each await ends at a write, so the clients get their turns however slow the machine is.
	s.save("mine.txt", "apiserver freeze apiserver-2\n"+strings.Repeat("await\nsleep 50ms\n", 20))
	s.expect(smallChaos+"--stale-reads --schedule mine.txt --members 1 --controllers none --nodes 0", 1,
		"FAIL  the history is linearizable", "no order of the operations allows this answer", "ok    no acknowledged write is lost", "out/history.html")
	if _, err := os.Stat(filepath.Join(s.home, "out", "history.html")); err != nil {
		t.Error(err)
	}
}

func TestChaosRefuses(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.expect("chaos --clients 0", 1, "1 to 32 clients")
	s.expect("chaos --faults 0", 1, "needs a number of faults")
	s.expect("chaos --schedule absent.txt", 1, "absent.txt")
	s.expectNoFiles()
}

func TestTheDemoWaitsIsPacedAndStays(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.start("seed ", "demo", "--save", "talk.html", "--election-timeout", "300ms")
	s.start("etcd-5", "member", "list", "--watch")
	s.expect("chaos pause", 1, "the faults have not started")
	s.expect("chaos slow 11", 1, "1 to 10 times")
	s.expect("chaos finish", 0)
	simtest.WaitFor(t, true, func(context.Context) (bool, error) {
		page, err := os.ReadFile(filepath.Join(s.home, "talk.html"))
		return strings.Contains(string(page), "and lost none."), err
	})
	s.expect("request web", 0, "web-")
}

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
	if output := s.expect(smallChaos+"--seed 1 --faults 5", 0, "\n5 faults in ", "nothing leaked", "--schedule out/schedule.txt"); strings.Count(output, "\nok  ") != 8 {
		t.Errorf("want eight checks passed:\n%s", output)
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

func TestChaosChecksTheJournalOfARunThatWasKilled(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	const run = smallChaos + "--data-dir data --members 1 --controllers none --nodes 0 --schedule mine.txt"
	s.save("mine.txt", "await\nsleep 1h\n")
	killed, _ := s.start("await", strings.Fields(run)...)
	journals, _ := filepath.Glob(filepath.Join(s.home, "out", "journal-*"))
	var journal []byte
	simtest.WaitFor(t, true, func(context.Context) (_ bool, err error) {
		journal, err = os.ReadFile(journals[0])
		return len(journal) > 0, err
	})
	_ = killed.Process.Kill()
	_ = killed.Wait()

	s.save("mine.txt", "await\n")
	s.expect(run, 0, "of the last run")
	s.save(filepath.Join("out", filepath.Base(journals[0])), strings.Replace(string(journal), "keep-", "keep-lost-", 1))
	s.expect(run, 1, "this write of an earlier run is gone")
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

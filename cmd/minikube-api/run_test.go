package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/scenarios"
)

// Lessons mostly wait, so more can run at once than -parallel would allow.
const lessonsAtOnce = 6

func TestEveryLessonPasses(t *testing.T) {
	course, err := lesson.Course()
	if err != nil {
		t.Fatal(err)
	}
	var running errgroup.Group
	running.SetLimit(lessonsAtOnce)
	for _, l := range course {
		running.Go(func() error {
			t.Run(l.Name(), func(t *testing.T) {
				s := newSession(t)
				s.expect("run "+l.Name(), 0, "PASS "+l.Path)
				if left, _ := os.ReadDir(s.tmp); len(left) > 0 {
					t.Errorf("the lesson left behind %v", left)
				}
			})
			return nil
		})
	}
	_ = running.Wait()
}

func TestAChangedExpectationFails(t *testing.T) {
	t.Parallel()
	page, err := scenarios.FS.ReadFile("lost-update.md")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(page), "\n")
	i := slices.Index(lines, "configmap/guests replaced")
	lines[i] = "configmap/guests unchanged"
	s := newSession(t)
	s.save("mine.md", strings.Join(lines, "\n"))
	s.expect("run mine.md --junit results.xml", 1, fmt.Sprintf("mine.md:%d: ", i),
		"expected:\n    configmap/guests unchanged\nactual:\n    configmap/guests replaced\n")
	if report, _ := os.ReadFile(filepath.Join(s.home, "results.xml")); !strings.Contains(string(report), `failures="1"`) {
		t.Errorf("the JUnit report is:\n%s", report)
	}
}

func TestKeepLeavesTheClusterUp(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("mine.md", "---\nmembers: 1\nnodes: 0\ncontrollers: none\n---\n```console\n$ kubectl create configmap note\n```\n")
	run, _ := s.start("Ctrl-C ends it all", "run", "mine.md", "--keep")
	s.expect("kubectl get configmap note", 0, "note")
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := run.Wait(); err != nil {
		t.Fatal(err)
	}
	s.expect("kubectl get configmap note", 1, "no cluster is running")
}

func TestRunRefuses(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("empty.md", "Only prose.\n")
	s.expect("run empty.md", 1, "empty.md:1: there is no command")
	s.expect("run", 1, "name a lesson")
	s.expect("run a b --step", 1, "take one lesson")
	s.expect("run raft-election --update", 1, "a built-in lesson cannot be updated")
}

func TestLessonsAreListedInReadingOrder(t *testing.T) {
	t.Parallel()
	listed := newSession(t).expect("lessons", 0)
	first, middle, last := strings.Index(listed, "pod-anatomy"), strings.Index(listed, "lost-update"), strings.Index(listed, "raft-election")
	if first < 0 || first > middle || middle > last {
		t.Errorf("out of order:\n%s", listed)
	}
}

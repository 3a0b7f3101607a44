package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/explore"
)

// The lesson find-a-bug explores a shell script from a finding to its fix. These tests are of the rest.

func exploring(t *testing.T, script string) *session {
	s := newSession(t)
	s.save("workload.md", "---\nnodes: 0\ncontrollers: none\n---\n```console\n$ kubectl create configmap shop\n```\n")
	s.save("controller.sh", script)
	return s
}

func TestExploreSaysWhyItCannotRun(t *testing.T) {
	t.Parallel()
	s := exploring(t, "echo no licence key; exit 3")
	s.save("empty.md", "Only prose.\n")
	for line, phrase := range map[string]string{
		"workload.md":                                  "name a workload and a controller",
		"workload.md --fast -- sh":                     "unknown flag",
		"absent.md -- sh":                              "absent.md",
		"empty.md -- sh":                               "empty.md",
		"workload.md -- ./absent":                      "cannot run the controller ./absent",
		"workload.md --load absent.yaml -- sh":         "absent.yaml",
		"workload.md --faults flood -- sh":             `no fault is called "flood"`,
		"workload.md --replay lag:7:pods:0 -- sh":      "the workload has 1 step",
		"workload.md --invariant objects.size() -- sh": "must be true or false",
		"workload.md -- sh controller.sh":              "the controller exits: exit status 3\nThe controller's last output:\n    no licence key",
	} {
		s.expect("explore "+line, 2, phrase)
	}
}

func TestExploreChecksInvariantsAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	s := exploring(t, `
		(while sleep 0.1; do echo alive >>pulse; done) &
		kubectl create secret generic brief
		kubectl delete secret brief --wait=false
		wait`)
	output := s.expect(`explore workload.md -o json --junit out.xml --invariant !objects.exists(o,o.kind=="Secret") -- sh controller.sh`, 1)
	var report explore.Report
	_, fields, _ := strings.Cut(output, "{")
	if err := json.Unmarshal([]byte("{"+fields), &report); err != nil || len(report.Findings) != 1 {
		t.Fatalf("%v in:\n%s", err, output)
	}
	if got := report.Findings[0].Symptoms[0].Text; !strings.HasSuffix(got, "is false, after a change to Secret default/brief") {
		t.Errorf("the symptom is %q", got)
	}
	if junit, _ := os.ReadFile(filepath.Join(s.home, "out.xml")); !strings.Contains(string(junit), `failures="1"`) {
		t.Errorf("the JUnit file is:\n%s", junit)
	}

	if err := os.Remove(filepath.Join(s.home, "pulse")); err != nil {
		t.Fatal(err)
	}
	s.expect("exec --members 1 -- minikube-api settle --quiet 500ms", 0) // time for a survivor to show itself
	if _, err := os.Stat(filepath.Join(s.home, "pulse")); err == nil {
		t.Error("the controller's child has outlived the run")
	}
	if left, _ := os.ReadDir(s.tmp); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

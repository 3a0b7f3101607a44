package clustertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// exploredVariable tells a copy of the test binary to be the controller of one exploration.
const exploredVariable = "MINIKUBE_API_EXPLORED"

// Exploration describes a search for a controller's bugs, as docs/explore.md explains. It needs a Workload, and
// either a Controller or a Command.
type Exploration struct {
	// Workload is the path of a lesson, each of whose console fences is one step.
	Workload string
	// Controller runs the controller until it is killed. It is called in a copy of the test binary, which runs the
	// test again as far as Explore, so each crash is a real one.
	Controller func(ctx context.Context, kubeconfig string) error
	// Command is a program that reads KUBECONFIG, and its arguments.
	Command []string
	// Load are files and folders of CRDs and other manifests, to apply before the controller starts.
	Load []string
	// Flags are those of "minikube-api explore", such as "--faults=crash" or "--replay=TOKEN".
	Flags []string
}

// Explore learns what a controller does in a few clean runs, and then tries a fault wherever one could matter, each
// in a fresh cluster. The test fails with each cause that it finds, and its log says which faults were not reached.
func Explore(t testing.TB, e Exploration) {
	t.Helper()
	if (e.Controller == nil) == (len(e.Command) == 0) {
		t.Fatal("an Exploration needs either a Controller or a Command")
	}
	id := identify(t)
	if explored := os.Getenv(exploredVariable); explored == id {
		fmt.Fprintln(os.Stderr, "the controller returned:", e.Controller(context.Background(), os.Getenv("KUBECONFIG")))
		os.Exit(1)
	} else if explored != "" {
		return
	}
	command := exec.Command(program(t), "explore", absolute(t, []string{e.Workload})[0], "--until-eof")
	for _, path := range e.Load {
		command.Args = append(command.Args, "--load", path)
	}
	if e.Controller != nil {
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		e.Command, command.Env = []string{self, "-test.run=" + onlyTest(t.Name())}, append(os.Environ(), exploredVariable+"="+id)
	}
	command.Args = slices.Concat(command.Args, e.Flags, []string{"--"}, e.Command)
	if _, err := command.StdinPipe(); err != nil { // It closes when the command ends, or this process does.
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("explore: %v\n%s", err, output)
	} else {
		t.Log(string(output))
	}
}

// explorations counts the calls of Explore by each running test.
var explorations sync.Map

// identify names a call of Explore, in a way that is the same in a copy of the test binary.
func identify(t testing.TB) string {
	count, known := explorations.LoadOrStore(t.Name(), new(atomic.Int32))
	if !known {
		t.Cleanup(func() { explorations.Delete(t.Name()) })
	}
	return fmt.Sprint(t.Name(), " ", count.(*atomic.Int32).Add(1))
}

func onlyTest(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

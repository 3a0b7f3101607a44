package clustertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	inspectVariable = "MINIKUBE_API_INSPECT"
	// stopTime is how long the child has to tidy up before it is killed.
	stopTime = 30 * time.Second
)

// Cluster is a running control plane. Its methods may be called from any test or subtest, at once.
type Cluster struct {
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string

	program string
	ready   struct{ Kubeconfig, Control, Token, Dashboard, Folder string }
}

// New starts a cluster, and stops it when the test ends. The flags are the program's own, such as "--members=1".
// Without any it has 3 etcd members, 3 nodes and every controller.
func New(t testing.TB, flags ...string) *Cluster {
	t.Helper()
	if inBubble() {
		t.Fatal("a cluster cannot run under testing/synctest: it waits on real sockets, so the bubble's clock would never move")
	}
	c := &Cluster{program: program(t)}
	stop, err := c.start(flags)
	if err != nil {
		t.Fatalf("starting a cluster with %s: %v", c.program, err)
	}
	t.Cleanup(func() {
		t.Helper()
		if err := c.conclude(t); err != nil {
			t.Errorf("%v", err)
		}
		if err := stop(); err != nil {
			t.Errorf("the cluster's program: %v", err)
		}
	})
	return c
}

// inBubble reports whether the caller runs under synctest.Test. Only the heading of its stack trace says so.
func inBubble() bool {
	stack := make([]byte, 256)
	heading, _, _ := bytes.Cut(stack[:runtime.Stack(stack, false)], []byte("\n"))
	return bytes.Contains(heading, []byte("synctest"))
}

func (c *Cluster) start(flags []string) (stop func() error, err error) {
	var complaints strings.Builder
	child := exec.Command(c.program, append([]string{"serve"}, flags...)...)
	child.Stderr, child.WaitDelay = &complaints, time.Second
	var input io.Closer
	output, err := child.StdoutPipe()
	if err == nil {
		input, err = child.StdinPipe()
	}
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return nil, err
	}
	stop = func() error {
		input.Close()
		defer time.AfterFunc(stopTime, func() { _ = child.Process.Kill() }).Stop()
		if err := child.Wait(); err != nil {
			return fmt.Errorf("%w\n%s", err, &complaints)
		}
		return nil
	}
	if err := json.NewDecoder(output).Decode(&c.ready); err != nil {
		if reason := stop(); reason != nil {
			return nil, reason
		}
		return nil, fmt.Errorf("it did not say that it was ready: %w", err)
	}
	c.Kubeconfig = c.ready.Kubeconfig
	return stop, nil
}

// conclude fails the test for a panic, a fault that never fired or a missing permission, and explains any failure.
func (c *Cluster) conclude(t testing.TB) error {
	t.Helper()
	if t.Skipped() {
		return nil
	}
	var problems []string
	if err := c.call("problems", nil, &problems); err != nil {
		return err
	}
	for _, problem := range problems {
		t.Errorf("%s", problem)
	}
	if !t.Failed() {
		return nil
	}
	var report string
	if err := c.call("report", nil, &report); err != nil {
		return err
	}
	t.Log(report)
	return c.offerInspection(t)
}

// offerInspection keeps the cluster of a failed test for as many seconds as the variable says.
func (c *Cluster) offerInspection(t testing.TB) error {
	t.Helper()
	value := os.Getenv(inspectVariable)
	if value == "" {
		t.Log("to look at this cluster with kubectl, run the test with -v and " + inspectVariable + "=300")
		return nil
	}
	seconds, err := strconv.Atoi(value)
	if err != nil {
		return fmt.Errorf("%s: %q is no number of seconds", inspectVariable, value)
	}
	// The test's own log may be held back until the test has ended.
	fmt.Fprintf(os.Stderr, "%s failed. Its cluster stays for %d s, or until Ctrl-C:\n  export KUBECONFIG='%s'\n  %s\n",
		t.Name(), seconds, c.Kubeconfig, c.ready.Dashboard)
	time.Sleep(time.Duration(seconds) * time.Second)
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

const (
	firstStart = "Start to first write, first cluster in a process"
	laterStart = "Start to first write, later clusters"
	stopping   = "Stop"
	wholeExec  = "`minikube-api exec -- true`, against start and stop"
	memory     = "Resident memory when ready, a process that imports sim"
	program    = "Resident memory when ready, the program"
)

// A sample is what one server cost from start to stop.
type sample struct {
	start, stop time.Duration
	// The megabytes of this process and of its children, once the server was ready.
	self, children float64
}

func measureLifecycle(ctx context.Context, results *results) error {
	if !slices.ContainsFunc([]string{firstStart, laterStart, stopping, wholeExec, memory, program}, results.wanted.MatchString) {
		return nil
	}
	theirs, err := startAndStop(ctx, envtestServer)
	if err != nil {
		return err
	}
	path, remove, err := buildProgram(ctx)
	if err != nil {
		return err
	}
	defer remove()
	for _, members := range sizes {
		if err := compareLifecycle(ctx, results, theirs, path, members); err != nil {
			return err
		}
	}
	return nil
}

func compareLifecycle(ctx context.Context, results *results, theirs sample, path string, members int) error {
	s := whole(members)
	var first, firstResident float64
	if err := scan(exec.CommandContext(ctx, os.Args[0], "-once", fmt.Sprint("-members=", members)), &first, &firstResident); err != nil {
		return err
	}
	if _, err := startAndStop(ctx, s); err != nil { // The first in this process does not count as a later one.
		return err
	}
	later, err := startAndStop(ctx, s)
	if err != nil {
		return err
	}
	execTime, resident, err := measureProgram(ctx, path, members)
	for _, row := range []struct {
		work, unit   string
		theirs, ours float64
	}{
		{firstStart, milliseconds, inMilliseconds(theirs.start), first},
		{laterStart, milliseconds, inMilliseconds(theirs.start), inMilliseconds(later.start)},
		{stopping, milliseconds, inMilliseconds(theirs.stop), inMilliseconds(later.stop)},
		{wholeExec, milliseconds, inMilliseconds(theirs.start + theirs.stop), execTime},
		{memory, megabytes, theirs.children, firstResident},
		{program, megabytes, theirs.children, resident},
	} {
		results.add(row.work, row.unit, envtestServer.name, row.theirs)
		results.add(row.work, row.unit, s.name, row.ours)
	}
	return err
}

func startAndStop(ctx context.Context, s server) (l sample, err error) {
	started := time.Now()
	config, stop, err := s.start(ctx)
	if err != nil {
		return l, err
	}
	c, err := newClient(config, runtime.ContentTypeJSON)
	if err == nil {
		err = c.createConfigMap(ctx, "default", 0, 1024)
	}
	l.start = time.Since(started)
	if err == nil {
		l.self, err = residentMegabytes(ctx, "pid", os.Getpid())
	}
	if err == nil {
		l.children, err = residentMegabytes(ctx, "ppid", os.Getpid())
	}
	started = time.Now()
	err = errors.Join(err, stop())
	l.stop = time.Since(started)
	return l, err
}

func printFirstStart(ctx context.Context, s server) error {
	l, err := startAndStop(ctx, s)
	fmt.Println(inMilliseconds(l.start), l.self)
	return err
}

// buildProgram builds the command as go install would.
func buildProgram(ctx context.Context) (path string, remove func(), err error) {
	folder, err := os.MkdirTemp("", "benchmark")
	if err != nil {
		return "", nil, err
	}
	path, remove = filepath.Join(folder, "minikube-api"), func() { _ = os.RemoveAll(folder) }
	if text, err := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/minikubeapi/minikube-api/cmd/minikube-api").CombinedOutput(); err != nil {
		remove()
		return "", nil, fmt.Errorf("building the program: %w: %s", err, text)
	}
	return path, remove, nil
}

// underExec is a command line that the program runs beside a cluster.
func underExec(ctx context.Context, path string, members int, command ...string) *exec.Cmd {
	return exec.CommandContext(ctx, path, append([]string{"exec", fmt.Sprint("--members=", members), "--"}, command...)...)
}

func measureProgram(ctx context.Context, path string, members int) (execTime, resident float64, err error) {
	if execTime, err = typicalTime(5, func(int) error { return underExec(ctx, path, members, "true").Run() }); err != nil {
		return 0, 0, err
	}
	var kilobytes float64
	err = scan(underExec(ctx, path, members, "sh", "-c", "kubectl create configmap first >/dev/null && ps -o rss= -p $PPID"), &kilobytes)
	return execTime, kilobytes / 1024, err
}

// scan runs a command that prints numbers.
func scan(command *exec.Cmd, numbers ...any) error {
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", command, err)
	}
	_, err = fmt.Sscan(string(text), numbers...)
	return err
}

// residentMegabytes adds up the processes, ps itself aside, that have the given pid or ppid.
func residentMegabytes(ctx context.Context, column string, id int) (total float64, err error) {
	text, err := exec.CommandContext(ctx, "ps", "-A", "-o", column+"=", "-o", "rss=", "-o", "comm=").Output()
	for line := range strings.Lines(string(text)) {
		var found, kilobytes int
		var name string
		if _, err := fmt.Sscan(line, &found, &kilobytes, &name); err == nil && found == id && name != "ps" {
			total += float64(kilobytes) / 1024
		}
	}
	return total, err
}

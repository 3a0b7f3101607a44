package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

const (
	firstStart = "Start to first write, first cluster in a process"
	laterStart = "Start to first write, later clusters"
	stopping   = "Stop"
	wholeExec  = "`minikube-api exec -- true`, against start and stop"
	memory     = "Resident memory when ready"
)

// A life is what one server cost from start to stop.
type life struct {
	start, stop time.Duration
	children    float64 // the megabytes of this process's children, once it was ready
}

func measureLifecycle(ctx context.Context, results *results) error {
	if !slices.ContainsFunc([]string{firstStart, laterStart, stopping, wholeExec, memory}, results.wanted.MatchString) {
		return nil
	}
	theirs, err := live(ctx, envtestServer)
	if err != nil {
		return err
	}
	first, err := output(ctx, os.Args[0], "-once")
	if err != nil {
		return err
	}
	if _, err := live(ctx, defaultServer); err != nil { // The first in this process does not count as a later one.
		return err
	}
	later, err := live(ctx, defaultServer)
	if err != nil {
		return err
	}
	execTime, resident, err := measureProgram(ctx)
	for _, row := range []struct {
		work, unit   string
		theirs, ours float64
	}{
		{firstStart, milliseconds, inMilliseconds(theirs.start), first},
		{laterStart, milliseconds, inMilliseconds(theirs.start), inMilliseconds(later.start)},
		{stopping, milliseconds, inMilliseconds(theirs.stop), inMilliseconds(later.stop)},
		{wholeExec, milliseconds, inMilliseconds(theirs.start + theirs.stop), execTime},
		{memory, megabytes, theirs.children, resident},
	} {
		results.add(row.work, row.unit, envtestServer.name, row.theirs)
		results.add(row.work, row.unit, ourServer.name, row.ours)
	}
	return err
}

func live(ctx context.Context, s server) (l life, err error) {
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
		l.children, err = residentMegabytes(ctx, "ppid", os.Getpid())
	}
	started = time.Now()
	err = errors.Join(err, stop())
	l.stop = time.Since(started)
	return l, err
}

func printFirstStart(ctx context.Context) error {
	l, err := live(ctx, defaultServer)
	fmt.Println(inMilliseconds(l.start))
	return err
}

// measureProgram builds the command as go install would, and measures it with its default cluster.
func measureProgram(ctx context.Context) (execTime, resident float64, err error) {
	folder, err := os.MkdirTemp("", "benchmark")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "minikube-api")
	if text, err := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/minikubeapi/minikube-api/cmd/minikube-api").CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("building the program: %w: %s", err, text)
	}
	if execTime, err = typicalTime(5, func(int) error { return exec.CommandContext(ctx, program, "exec", "--", "true").Run() }); err != nil {
		return 0, 0, err
	}
	kilobytes, err := output(ctx, program, "exec", "--", "sh", "-c", "kubectl create configmap first >/dev/null && ps -o rss= -p $PPID")
	return execTime, kilobytes / 1024, err
}

// output runs a command that prints a number.
func output(ctx context.Context, name string, args ...string) (float64, error) {
	command := exec.CommandContext(ctx, name, args...)
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", command, err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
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

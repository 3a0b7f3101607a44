package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	idleClusters = 50
	// A server is left alone for a while after its start, and then watched.
	idleSettling, idleWatching = 10 * time.Second, 20 * time.Second
)

// measureIdle prints the share of a core that it takes to do nothing. It reads /proc, and so needs Linux.
func measureIdle(ctx context.Context, out io.Writer) (err error) {
	var stops []func() error
	stopAll := func() (err error) {
		for ; len(stops) > 0; stops = stops[1:] {
			err = errors.Join(err, stops[0]())
		}
		return err
	}
	defer func() { err = errors.Join(err, stopAll()) }()
	path, remove, err := buildProgram(ctx)
	if err != nil {
		return err
	}
	defer remove()
	startProgram := func(ctx context.Context) (func() error, error) {
		command := exec.CommandContext(ctx, path, "exec", "--", "cat")
		input, _ := command.StdinPipe()
		return func() error { return errors.Join(input.Close(), command.Wait()) }, command.Start()
	}
	starter := func(s server) func(context.Context) (func() error, error) {
		return func(ctx context.Context) (func() error, error) { _, stop, err := s.start(ctx); return stop, err }
	}
	fmt.Fprintln(out, "| At rest | Of one core |\n|---|---|")
	for _, row := range []struct {
		name, column string
		start        func(context.Context) (stop func() error, err error)
		count        int
	}{
		{"envtest", "ppid", starter(envtestServer), 1},
		{"`minikube-api exec`", "ppid", startProgram, 1},
		{fmt.Sprint(idleClusters, " default clusters in one process"), "pid", starter(defaultServer), idleClusters},
	} {
		for range row.count {
			stop, err := row.start(ctx)
			if err != nil {
				return err
			}
			stops = append(stops, stop)
		}
		time.Sleep(idleSettling)
		before, beforeErr := processorTime(ctx, row.column)
		time.Sleep(idleWatching)
		after, afterErr := processorTime(ctx, row.column)
		if err := errors.Join(beforeErr, afterErr, stopAll()); err != nil {
			return err
		}
		fmt.Fprintf(out, "| %s | %.2g%% |\n", row.name, 100*(after-before).Seconds()/idleWatching.Seconds())
	}
	return nil
}

// processorTime adds up the processes whose pid, or ppid, is ours.
func processorTime(ctx context.Context, column string) (total time.Duration, err error) {
	text, err := exec.CommandContext(ctx, "ps", "-A", "-o", column+"=", "-o", "pid=").Output()
	for line := range strings.Lines(string(text)) {
		var found, pid int
		if _, err := fmt.Sscan(line, &found, &pid); err != nil || found != os.Getpid() {
			continue
		}
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // ps itself has gone.
		if _, rest, ok := strings.Cut(string(stat), ") "); ok {
			var user, system time.Duration
			_, err = fmt.Sscan(strings.Join(strings.Fields(rest)[11:13], " "), &user, &system)
			total += (user + system) * 10 * time.Millisecond
		}
	}
	return total, err
}

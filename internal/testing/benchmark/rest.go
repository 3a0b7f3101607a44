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

// A starter starts something that is to be left alone.
type starter func() (stop func() error, err error)

// measureIdle prints the share of a core that it takes to do nothing. It reads /proc, and so needs Linux.
func measureIdle(ctx context.Context, out io.Writer) error {
	path, remove, err := buildProgram(ctx)
	if err != nil {
		return err
	}
	defer remove()
	serve := func(s server) starter {
		return func() (func() error, error) { _, stop, err := s.start(ctx); return stop, err }
	}
	type row struct {
		name, column string
		start        starter
		count        int
	}
	rows := []row{{"envtest", "ppid", serve(envtestServer), 1}}
	for _, members := range sizes {
		s := whole(members)
		startProgram := func() (func() error, error) {
			command := underExec(ctx, path, members, "cat")
			input, _ := command.StdinPipe()
			return func() error { return errors.Join(input.Close(), command.Wait()) }, command.Start()
		}
		rows = append(rows,
			row{"`minikube-api exec`, " + s.name, "ppid", startProgram, 1},
			row{fmt.Sprintf("%d clusters of %s in one process", idleClusters, s.name), "pid", serve(s), idleClusters})
	}
	fmt.Fprintln(out, "| At rest | Of one core |\n|---|---|")
	for _, row := range rows {
		share, err := shareAtRest(ctx, row.start, row.count, row.column)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "| %s | %.2g%% |\n", row.name, 100*share)
	}
	return nil
}

func shareAtRest(ctx context.Context, start starter, count int, column string) (share float64, err error) {
	var stops []func() error
	defer func() {
		for _, stop := range stops {
			err = errors.Join(err, stop())
		}
	}()
	for range count {
		stop, err := start()
		if err != nil {
			return 0, err
		}
		stops = append(stops, stop)
	}
	time.Sleep(idleSettling)
	before, beforeErr := processorTime(ctx, column)
	time.Sleep(idleWatching)
	after, afterErr := processorTime(ctx, column)
	return (after - before).Seconds() / idleWatching.Seconds(), errors.Join(beforeErr, afterErr)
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

package lesson

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

// A Workload is a lesson under way, that is taken a step at a time and shows nothing. Each console fence is a step.
type Workload struct {
	// Host is its cluster.
	Host *host.Host
	// Close ends its shell and its cluster.
	Close func() error

	session *session
	steps   [][]part
}

// steps gives each console fence the files and the hidden fences that come before it. The last also has those after it.
func (l *Lesson) steps() (steps [][]part) {
	from := 0
	for i, p := range l.parts {
		if p.isStep() {
			steps, from = append(steps, l.parts[from:i+1]), i+1
		}
	}
	if last := max(len(steps)-1, 0); slices.ContainsFunc(l.parts[from:], func(p part) bool { return p.hidden }) {
		steps = append(steps[:last], l.parts[len(slices.Concat(steps[:last]...)):])
	}
	return steps
}

// Steps counts the console fences that are not hidden.
func (l *Lesson) Steps() int { return len(l.steps()) }

// Configure sets the cluster flags that the front matter names and the command line has not.
func (l *Lesson) Configure(flags *pflag.FlagSet) error {
	if l.noCluster {
		return fmt.Errorf("%s: a workload needs a cluster, and this one has \"cluster: none\"", l.Path)
	}
	for _, f := range l.flags {
		if !flags.Changed(f.name) {
			_ = flags.Lookup(f.name).Value.Set(f.value) // Parse has tried it.
		}
	}
	return nil
}

// Begin starts a cluster and a shell. The shell's background jobs end with ctx.
func (l *Lesson) Begin(ctx context.Context, options host.Options) (w *Workload, err error) {
	w = &Workload{steps: l.steps()}
	runner := &Runner{Out: io.Discard, Host: func(ctx context.Context, _ host.Options) (_ *host.Host, err error) {
		w.Host, err = host.Start(ctx, options)
		return w.Host, err
	}}
	w.session = &session{Runner: runner, lesson: l, display: newDisplay(io.Discard)}
	if err := w.session.open(ctx); err != nil {
		return nil, errors.Join(err, w.session.close())
	}
	w.Close = w.session.close
	return w, nil
}

// Step runs the commands of a fence, counted from 1, and checks what they print.
func (w *Workload) Step(ctx context.Context, n int) error {
	for _, p := range w.steps[n-1] {
		p.prose = ""
		if err := w.session.playPart(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/apifault"
)

const (
	// DefaultPatience is the default of Config.Patience.
	DefaultPatience = 10 * time.Second
	// Grace suits the Leases and the nodes of a cluster to explore. With less, load alone could cause a second fault.
	Grace = time.Minute
)

// Config describes an exploration. Start and Steps are required.
type Config struct {
	// Start returns a fresh cluster. All must begin with the same objects.
	Start func(context.Context) (*Cluster, error)
	// StartReplay, if any, takes the place of Start for the run of a Replay.
	StartReplay func(context.Context) (*Cluster, error)
	// Steps is how many the workload has.
	Steps int

	// Faults are some of [Faults]. None means all.
	Faults []string
	// Replay is the token of the one plan to try.
	Replay string
	// Invariants are given every object but Events and Leases, at every revision.
	Invariants []Invariant
	// Expected are the differences that are no finding, as KIND[/NAME][:FIELD].
	Expected []string

	// Budget is the time after which no more plans are tried, if it is not zero. Suspects are still confirmed.
	Budget time.Duration
	// Patience is how long a controller must be silent in a wrong state for that to be a finding.
	Patience time.Duration
	// Parallel is the most runs at once.
	Parallel int
	// Progress, if any, is told of each phase, and from several goroutines of each plan that is done.
	Progress func(text string, phase bool)
}

// An Invariant returns an error for objects that must never exist together. It does not change them.
type Invariant = func(objects []*unstructured.Unstructured) error

// Cluster is what one run is handed.
type Cluster struct {
	Etcd       *clientv3.Client
	Faults     *apifault.Injector
	UserConfig func(user string, groups ...string) (*rest.Config, error)
	Settle     func(context.Context) error
	// Controller runs the controller under test until ctx ends.
	Controller func(ctx context.Context, config *rest.Config, output io.Writer) error
	// Step takes a step of the workload, counted from 1.
	Step  func(ctx context.Context, n int) error
	Close func() error
}

// An explorer is one exploration. Its fields are fixed once it has learned.
type explorer struct {
	Config
	expected []expectation
	base     *baseline
}

var errBudget = errors.New("the time budget ran out")

// Run explores. An error means that it could not, and says why.
func Run(ctx context.Context, config Config) (*Report, error) {
	began := time.Now()
	e, err := newExplorer(config)
	if err != nil {
		return nil, err
	}
	var plans []plan
	if e.Replay != "" {
		p, err := parsePlan(e.Replay, e.Steps)
		if err != nil {
			return nil, err
		}
		plans = []plan{p}
	}
	limited := ctx
	if e.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, e.Budget, errBudget)
		defer cancel()
	}
	broken, err := e.learn(limited)
	if limited.Err() != nil {
		return nil, fmt.Errorf("before the clean runs had ended: %w", context.Cause(limited))
	} else if err != nil {
		return nil, err
	}
	report := &Report{Findings: []Finding{}, Plans: []Outcome{}, Skipped: []Skipped{}}
	switch {
	case broken != nil:
		report.add([]*trial{broken})
	case e.Replay != "":
		err = e.replay(ctx, plans[0], report)
	default:
		plans, report.Skipped = e.choose()
		err = e.search(ctx, limited, plans, report)
	}
	report.Seconds = time.Since(began).Seconds()
	return report, err
}

func newExplorer(config Config) (*explorer, error) {
	e := &explorer{Config: config}
	if e.Budget < 0 || e.Patience < 0 || e.Parallel < 0 {
		return nil, errors.New("the budget, the patience and the number of runs at once cannot be negative")
	}
	if e.Steps == 0 {
		return nil, errors.New("the workload has no steps")
	}
	for _, fault := range e.Faults {
		if !slices.Contains(Faults, fault) {
			return nil, fmt.Errorf("no fault is called %q; there are %s", fault, strings.Join(Faults, ", "))
		}
	}
	for _, text := range e.Expected {
		parsed, err := parseExpectation(text)
		if err != nil {
			return nil, err
		}
		e.expected = append(e.expected, parsed)
	}
	if e.Progress == nil {
		e.Progress = func(string, bool) {}
	}
	e.Patience = cmp.Or(e.Patience, DefaultPatience)
	e.Parallel = cmp.Or(e.Parallel, min(4*runtime.GOMAXPROCS(0), 16)) // A run mostly waits.
	return e, nil
}

func (e *explorer) say(format string, values ...any) {
	e.Progress(fmt.Sprintf(format, values...), true)
}

// search tries each plan until limited ends, and then confirms what looked wrong.
func (e *explorer) search(ctx, limited context.Context, plans []plan, report *Report) error {
	e.say("trying %s, %d at a time", count(len(plans), "plan"), e.Parallel)
	trials := make([]*trial, len(plans))
	var done atomic.Int32
	group, limited := errgroup.WithContext(limited)
	group.SetLimit(e.Parallel)
	for _, i := range fairOrder(plans) {
		group.Go(func() error {
			t, err := e.try(limited, plans[i])
			if limited.Err() != nil {
				trials[i] = &trial{plan: plans[i], result: NotTried, note: errBudget.Error()}
				return nil
			} else if err != nil {
				return err
			}
			trials[i] = t
			e.Progress(fmt.Sprintf("%d/%d %s: %s", done.Add(1), len(plans), t.plan.token(), t.result), false)
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return err
	}
	if err := e.confirm(ctx, trials); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	report.add(trials)
	return nil
}

// try runs a plan in haste. Whether a write is made can depend on timing, so one that was not gets another chance.
func (e *explorer) try(ctx context.Context, p plan) (*trial, error) {
	t, err := e.run(ctx, e.Start, script{plan: p, patience: e.haste()})
	if err == nil && t.note == neverMade {
		return e.run(ctx, e.Start, script{plan: p, patience: e.haste()})
	}
	return t, err
}

// haste is the patience of a first run, whose mistakes a second will correct.
func (e *explorer) haste() time.Duration { return min(e.Patience, max(time.Second, 2*e.base.window)) }

func (e *explorer) replay(ctx context.Context, p plan, report *Report) error {
	e.say("replaying %s", p.token())
	start := e.Start
	if e.StartReplay != nil {
		start = e.StartReplay
	}
	t, err := e.run(ctx, start, script{plan: p, patience: e.Patience})
	if err != nil {
		return err
	}
	if t.result == suspect {
		t.result = Failed
	}
	report.add([]*trial{t})
	return nil
}

// count says "1 plan" or "2 plans".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

package explore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/quiet"
)

const neverMade = "the controller did not make that write this time"

// A script says how to make one run.
type script struct {
	plan plan
	// patience is how long a silence must last when the state is not known to be right.
	patience time.Duration
	// A control leaves the fault out, waits its whole patience at the step where another run went wrong, and ends there.
	control bool
	until   int
	// skew shifts the revisions of a clean run, so that a resourceVersion in a field is seen to differ by chance.
	skew int
}

// observed is what a run shows of the controller.
type observed struct {
	history *history
	took    []time.Duration // by step, the workload's commands alone
	pause   time.Duration
	// watches is how many the controller has open once it has started.
	watches int
	// By resource, and by name. The run's lock guards them.
	watched, listedFromCache map[string]bool
	leases                   map[types.NamespacedName]bool
}

// A trial is a plan, and what came of it.
type trial struct {
	*observed // only of a clean run, since there may be thousands of others
	plan      plan
	result    Result
	note      string // why it was not reached, tried or confirmed
	step      int    // in which it ended
	symptoms  []symptom
	changed   []string // the fields of the write that was struck
	requests  []string // around the fault
	output    []string // the controller's last
	seconds   float64
}

// at says where a trial ended.
func (t *trial) at() string {
	if t.step == 0 {
		return "before the first step"
	}
	return fmt.Sprint("in step ", t.step)
}

// A run is one script on one cluster. One goroutine plays it, and the API server's handlers call its tap.
type run struct {
	*explorer
	script
	trial   *trial
	seen    *observed
	cluster *Cluster
	history *history
	meter   *quiet.Meter
	// ctx outlives the requests, so that a write is accounted for even if its client has left.
	ctx context.Context

	// The player's own:
	starts  int
	repair  func(context.Context) error // ends the fault that is in force; nil if there is none
	shaken  bool                        // the fault has acted in this step
	cut     bool                        // the fault has kept some step from finishing
	watches int                         // how many the controller must have open to be at work
	entered map[int]int64               // the revision at which each step began

	mu       sync.Mutex
	step     int
	instance *instance
	struck   bool
	pending  func(context.Context) error // what the tap has left for the player to do
	staleAt  int64                       // the revision that a stale server has reached, or 0
	holds    []*apifault.Active
	standing standing
	usurping []string // the controller's writes while another replica led
	journal  journal
}

func (e *explorer) run(ctx context.Context, start func(context.Context) (*Cluster, error), s script) (t *trial, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	began := time.Now()
	cluster, err := start(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	var follower sync.WaitGroup
	defer follower.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	r := &run{explorer: e, script: s, cluster: cluster, ctx: ctx, entered: map[int]int64{}}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	from := r.history.reached()
	follower.Go(func() { r.history.follow(ctx, from) })
	defer cluster.Faults.Tap(r.meter.Tap)()
	defer cluster.Faults.Tap(r.tap)()
	if err := errors.Join(r.play(ctx), r.stopController()); err != nil {
		return nil, err
	}
	r.conclude()
	r.trial.seconds = time.Since(began).Seconds()
	return r.trial, nil
}

func (r *run) prepare(ctx context.Context) (err error) {
	for range 7 * r.skew {
		if _, err := r.cluster.Etcd.Put(ctx, "/minikube-api/skew", ""); err != nil {
			return err
		}
	}
	r.meter = quiet.NewMeter(func(user string) bool { return strings.HasPrefix(user, userPrefix) })
	r.history, err = newHistory(ctx, r.cluster.Etcd, r.Invariants)
	r.seen = &observed{history: r.history, watched: map[string]bool{}, listedFromCache: map[string]bool{}, leases: map[types.NamespacedName]bool{}}
	r.trial = &trial{plan: r.plan}
	return err
}

// play takes the steps, until one of them decides the trial.
func (r *run) play(ctx context.Context) error {
	for n := 0; n <= r.Steps && r.trial.result == ""; n++ {
		if err := r.playStep(ctx, n); err != nil {
			return err
		}
		switch {
		case r.trial.result != "":
		case r.control && n == r.until:
			r.trial.result = Passed
		case r.control || r.plan.fault == noFault || r.hasStruck():
		case n == r.plan.step && r.plan.atWrite():
			r.miss(neverMade)
		case n == r.plan.through:
			r.miss("the controller had no watch, list or Lease for it to act on")
		}
	}
	return nil
}

func (r *run) conclude() {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.trial
	t.step, t.requests, t.output = r.step, r.journal.excerpt(), r.instance.output.lines()
	switch {
	case t.result == "":
		t.result = Passed
	case t.result == suspect && !r.struck && !r.control && r.plan.fault != noFault:
		t.result, t.note = NotReached, fmt.Sprintf("before the fault, %s, %s", t.at(), t.symptoms[0].text)
	}
	if !r.base.learned() {
		r.seen.pause, t.observed = r.meter.LongestPause(), r.seen
	}
}

func (r *run) miss(why string) { r.trial.result, r.trial.note = NotReached, why }

func (r *run) fail(symptoms ...symptom) { r.trial.result, r.trial.symptoms = suspect, symptoms }

func (r *run) hasStruck() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.struck
}

// note adds a line to the journal.
func (r *run) note(format string, values ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.journal.add(fmt.Sprintf(format, values...))
}

package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"
)

// A run makes random moves on one workload, in a namespace of its own on each side, and compares what the
// controllers have made of each move. Most of that is waiting, so many runs go on side by side.
const (
	concurrentRuns = 48
	movesPerRun    = 8
	// quietPeriod is how long both sides must be still to count as settled. Kubernetes batches some work for a second.
	quietPeriod = 2500 * time.Millisecond
	// slowestReaction is how long they must be still to count as different. Kubernetes backs off for up to ten seconds.
	slowestReaction = 13 * time.Second
)

//go:embed workloads.yaml
var workloadsFile string

// A workload is one document of workloads.yaml.
type workload struct {
	Object object `json:"object"`
	// OwnNodes gives the run three nodes to itself, so that it may change them and compare who is on which.
	OwnNodes bool `json:"ownNodes"`
	// Variants are lists of alternatives. A create takes one from each list, or none.
	Variants [][]edit `json:"variants"`
	// Beside are objects that a run may start with.
	Beside []object `json:"beside"`
	Moves  []move   `json:"moves"`
}

func (w *workload) kind() string { return fmt.Sprint(w.Object["kind"]) }

func readWorkloads(o options) (all []*workload, err error) {
	data, err := yaml.YAMLToJSON([]byte(workloadsFile))
	var file struct {
		Workloads []*workload `json:"workloads"`
	}
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	return slices.DeleteFunc(file.Workloads, func(w *workload) bool { return !o.kinds.MatchString(w.kind()) }), err
}

// drawMoves makes up a run.
func (w *workload) drawMoves(random *rand.Rand) (moves []move) {
	for _, obj := range w.Beside {
		if random.IntN(3) == 0 {
			moves = append(moves, move{Do: "add", Edit: obj})
		}
	}
	for n := range movesPerRun {
		m := w.Moves[random.IntN(len(w.Moves))]
		for m.Once && slices.ContainsFunc(moves, func(made move) bool { return made.Once }) {
			m = w.Moves[random.IntN(len(w.Moves))]
		}
		if last := len(moves) - 1; n == 0 || moves[last].On == "" && strings.HasPrefix(moves[last].Do, "delete") {
			m = move{Do: "create"}
		}
		if m.pick = random.IntN(60); m.Do == "create" {
			m.Edit = edit{}
			for _, alternatives := range w.Variants {
				if i := random.IntN(len(alternatives) + 1); i < len(alternatives) {
					maps.Copy(m.Edit, alternatives[i])
				}
			}
		}
		if moves = append(moves, m); m.On == "nodes" && w.kind() == "DaemonSet" {
			// Kubernetes recounts a DaemonSet's nodes only when it has another reason to look, so it is given one.
			moves[len(moves)-1].interim = true
			moves = append(moves, move{Do: "edit", Edit: edit{"metadata/labels/look": fmt.Sprint("again-", n)}})
		}
	}
	return moves
}

// compareControllers sets our controllers and scheduler against kube-controller-manager and kube-scheduler.
func compareControllers(ctx context.Context, o options, r *report) (err error) {
	workloads, err := readWorkloads(o)
	if err != nil || len(workloads) == 0 {
		return err
	}
	var both testbeds
	if both.theirs, err = startRealTestbed(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, both.theirs.close()) }()
	if both.ours, err = startOurTestbed(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, both.ours.close()) }()

	runs, ctx := errgroup.WithContext(ctx)
	runs.SetLimit(concurrentRuns)
	for n := 0; n < o.trials && !o.late() && ctx.Err() == nil; n++ {
		w := workloads[n%len(workloads)]
		moves := w.drawMoves(rand.New(rand.NewPCG(o.seed, uint64(n))))
		runs.Go(func() error { return both.judge(ctx, o, r, w, moves) })
	}
	err = runs.Wait()
	r.note("%d moves were compared. %d runs differed once and agreed when repeated; they count as agreeing.", both.moves.Load(), both.unrepeated.Load())
	return err
}

type testbeds struct {
	theirs, ours            *testbed
	runs, moves, unrepeated atomic.Int64
}

// judge repeats a run that differs, since Kubernetes breaks some ties by chance, and then shrinks it.
func (both *testbeds) judge(ctx context.Context, o options, r *report, w *workload, moves []move) error {
	d, made, err := both.play(ctx, w, moves)
	if both.moves.Add(int64(len(made))); d.cause != "" && err == nil {
		if d, made, err = both.play(ctx, w, moves); d.cause == "" {
			both.unrepeated.Add(1)
		}
	}
	if err != nil {
		return err
	}
	if r.isNew(w.kind(), d) {
		made = shrink(made, func(fewer []move) bool {
			if o.late() {
				return false
			}
			again, _, err := both.play(ctx, w, fewer)
			if err != nil || again.cause != d.cause {
				return false
			}
			d = again
			return true
		})
	}
	example := w.kind()
	for _, m := range made {
		example += "\n" + m.String()
	}
	r.add(w.kind(), d, example)
	return nil
}

// play returns the first difference, and the moves up to it.
func (both *testbeds) play(ctx context.Context, w *workload, moves []move) (d difference, made []move, err error) {
	namespace := fmt.Sprint("run-", both.runs.Add(1))
	theirs, ours := &stage{both.theirs, w, namespace, map[string]string{}}, &stage{both.ours, w, namespace, map[string]string{}}
	defer func() { err = errors.Join(err, theirs.clear(ctx), ours.clear(ctx)) }()
	if err := errors.Join(theirs.prepare(ctx), ours.prepare(ctx)); err != nil {
		return d, nil, err
	}
	for n, m := range moves {
		theirCode, theirErr := theirs.make(ctx, m)
		ourCode, ourErr := ours.make(ctx, m)
		if d, err = compareSettled(ctx, theirs, ours, m.interim); theirCode != ourCode {
			d = difference{cause: fmt.Sprintf("%d, not %d", ourCode, theirCode)}
		}
		if err = errors.Join(err, theirErr, ourErr); err != nil || d.cause != "" {
			return d, moves[:n+1], err
		}
	}
	return d, moves, nil
}

func compareSettled(ctx context.Context, theirs, ours *stage, interim bool) (d difference, _ error) {
	began := time.Now()
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 5*time.Minute, false, func(context.Context) (bool, error) {
		still := min(time.Since(began), theirs.stillFor(), ours.stillFor())
		if still < quietPeriod || interim {
			return still >= quietPeriod, nil
		}
		d.detail, d.cause = disagreement(theirs.state(), ours.state())
		return d.cause == "" || still > slowestReaction, nil
	})
	if err != nil && ctx.Err() == nil {
		return difference{cause: "never settled"}, nil
	}
	return d, err
}

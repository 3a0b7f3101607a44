package explore

import (
	"context"
	"fmt"

	"github.com/minikubeapi/minikube-api/internal/apifault"
)

// The functions in this file begin and end faults, on the player's goroutine. Those at a write begin in the tap.

// beginWithStep starts a fault that is in force from the start of its step.
func (r *run) beginWithStep(ctx context.Context) error {
	switch p := r.plan; {
	case p.fault == secondLeader:
		return r.depose(ctx)
	case r.control || p.nth > 0:
	case p.fault == crash:
		r.strike("the controller crashes")
		return r.goDown(ctx)
	case p.fault == lag:
		r.mu.Lock()
		defer r.mu.Unlock()
		r.beginLag()
	case p.fault == missedState:
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.hold("") {
			r.struckAt("the controller's watches fall silent")
			r.repair = r.expireWatches
		}
	}
	return nil
}

func (r *run) strike(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.struckAt(line)
}

// struckAt notes that the fault has been reached. The caller holds the lock.
func (r *run) struckAt(line string) {
	r.struck = true
	r.journal.mark(line + "   ◀ the fault")
}

// goDown follows a crash. The controller is back at once, unless the plan is for steps to be taken without it.
func (r *run) goDown(ctx context.Context) error {
	if r.plan.atWrite() && r.plan.through == r.plan.step {
		return r.restart(ctx)
	}
	r.repair = r.restart
	return r.stopController()
}

// hold keeps the events of a resource, or of all, from the controller, and reports whether it has such a watch open.
// The caller holds the lock.
func (r *run) hold(resource string) bool {
	match := apifault.Match{User: r.instance.user, Resource: resource}
	held, err := r.cluster.Faults.Add(apifault.Fault{Match: match, Watch: apifault.Hold})
	if err != nil { // A token can name anything.
		return false
	}
	r.holds = append(r.holds, held)
	return held.Fired() > 0
}

// beginLag is called by the player or by the tap, with the lock held.
func (r *run) beginLag() {
	if r.hold(r.plan.resource) {
		r.struckAt(fmt.Sprintf("the controller stops hearing of %s", r.plan.resource))
	}
	r.pending = func(context.Context) error {
		r.repair = r.catchUp
		return nil
	}
}

// catchUp lets the controller have all that was held back, in order.
func (r *run) catchUp(context.Context) error {
	r.note("the controller's cache catches up")
	r.release()
	return nil
}

func (r *run) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range r.holds {
		held.Remove()
	}
	r.holds, r.staleAt = nil, 0
}

// expireWatches answers them with 410, as a server does that has forgotten what they missed.
func (r *run) expireWatches(context.Context) error {
	r.note("its watches expire, and it must list again")
	r.watches = int(r.instance.watches.Load())
	expiry, err := r.cluster.Faults.Add(apifault.Fault{Match: apifault.Match{User: r.instance.user}, Watch: apifault.Expire})
	if err != nil {
		return err
	}
	expiry.Remove()
	r.release()
	return nil
}

// restartStale brings the controller back on a server whose cache stopped at the plan's place.
func (r *run) restartStale(ctx context.Context) error {
	revision := r.entered[r.plan.step]
	if own := inStep(r.history.writesBy(workload), r.plan.step); r.plan.nth > len(own) {
		r.miss("the workload did not make that write")
		return nil
	} else if r.plan.nth > 0 {
		revision = own[r.plan.nth-1].revision
	}
	if err := r.stopController(); err != nil {
		return err
	}
	r.mu.Lock()
	r.staleAt = revision
	r.mu.Unlock()
	r.repair = r.catchUp
	return r.restart(ctx)
}

package userland

import (
	"runtime"
	"slices"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// A Clock tells containers the time.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f once d has passed, unless stop is called first. F does not block.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// A Runtime holds what all containers of a cluster share: the clock, and one budget of the host's processor and memory.
type Runtime struct {
	clock Clock
	disk  vfs.Disk

	// processor is a lock that is granted in order. It guards what follows, and every Container, session
	// and Process. Its holder calls none of the caller's code but the Clock's.
	processor  chan struct{}
	containers map[*Container]bool
	held       int64     // bytes of the host's memory
	busyUntil  time.Time // when the share for busy sessions is next free
}

// NewRuntime starts nothing.
func NewRuntime(clock Clock) *Runtime {
	return &Runtime{clock: clock, processor: make(chan struct{}, 1), containers: map[*Container]bool{}}
}

func (r *Runtime) lock()   { r.processor <- struct{}{} }
func (r *Runtime) unlock() { <-r.processor }

// The budget is of the host's processor, so it goes by the host's time and not by the Clock.
const (
	timeSlice  = time.Millisecond
	stepCost   = 2 * time.Microsecond   // the least that a step is taken to cost
	longestRun = 20 * time.Millisecond  // more than that between steps is the host's doing
	allowance  = 100 * time.Millisecond // what a session may use at full speed
	refill     = 100                    // it regains one part in so many of the time that it rests
	slowdown   = 5                      // sessions that have used it up share one part in so many of a core
)

// A budget is one session's account of processor time.
type budget struct {
	unpaid    time.Duration // used in this slice
	spent     time.Duration // of the allowance
	restsFrom time.Time     // in the future while the session is held back
}

// Work is the system call of a program that only computes. Every loop that a user can prolong must make it, or another.
func (p *Process) Work(steps int) {
	p.stopIfEnded()
	p.steps += steps
	b := &p.session.budget
	if b.unpaid+p.running() >= timeSlice {
		p.account()
		p.runtime.pay(b)
		p.outside(func() {})
	}
	for time.Now().Before(b.restsFrom) {
		if rest := func() { p.pause(hostTimer, time.Until(b.restsFrom)) }; p.owner == nil {
			p.busy(rest)
		} else { // A server's threads say for themselves what a request costs.
			rest()
		}
	}
}

func hostTimer(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }

// pay takes a slice out of the allowance. For what that does not cover, the session queues behind the other busy ones.
func (r *Runtime) pay(b *budget) {
	now := time.Now()
	if now.After(b.restsFrom) {
		b.spent = max(0, b.spent-now.Sub(b.restsFrom)/refill)
		b.restsFrom = now
	}
	b.spent, b.unpaid = b.spent+b.unpaid, 0
	if b.spent > allowance {
		r.busyUntil = now.Add(max(0, r.busyUntil.Sub(now)) + (b.spent-allowance)*slowdown)
		b.spent, b.restsFrom = allowance, r.busyUntil
	}
}

func (p *Process) running() time.Duration {
	return max(min(time.Since(p.runningSince), longestRun), time.Duration(p.steps)*stepCost)
}

func (p *Process) account() {
	p.session.budget.unpaid += p.running()
	p.runningSince, p.steps = time.Now(), 0
}

func (p *Process) takeProcessor() {
	p.runtime.lock()
	p.runningSince = time.Now()
}

func (p *Process) leaveProcessor() {
	p.account()
	p.runtime.unlock()
}

// stopIfEnded is how a process that has been killed stops running.
func (p *Process) stopIfEnded() {
	if p.ended {
		runtime.Goexit()
	}
}

// outside calls f, which may block, without the processor.
func (p *Process) outside(f func()) {
	p.leaveProcessor()
	defer p.stopIfEnded()
	defer p.takeProcessor()
	f()
}

// A waitQueue is the processes that wait for something to change.
type waitQueue []*Process

// await blocks until ready, which is asked again whenever q or the process is woken.
func (p *Process) await(q *waitQueue, ready func() bool) {
	for p.stopIfEnded(); !ready(); {
		if !slices.Contains(*q, p) {
			*q = append(*q, p)
		}
		p.blocked = true
		p.session.addRunnable(-1)
		p.outside(func() { <-p.wakeup })
	}
}

func (q *waitQueue) wake() {
	for _, p := range *q {
		p.wake()
	}
	*q = nil
}

func (p *Process) wake() {
	if p.blocked {
		p.blocked = false
		p.session.addRunnable(1)
		p.wakeup <- struct{}{}
	}
}

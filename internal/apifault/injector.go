package apifault

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

// Injector holds the faults and the request log of a cluster, for all its API servers. The zero value is ready.
type Injector struct {
	// Logger, if any, is told of each fault that is added or removed.
	Logger *slog.Logger
	// OnAdd, if any, is called for each fault that is added.
	OnAdd func()
	// Log has the requests that a fault could have struck.
	Log audit.Log

	mu      sync.Mutex
	faults  []*Active
	lastID  int
	watches []*watch // those that are open, oldest first
	taps    []*tap
}

// Active is a fault that has been added.
type Active struct {
	ID int
	Fault

	injector *Injector
	removed  chan struct{}
	claimed  int // requests that count against Times: those that it fired on, and writes that have yet to commit
	fired    int
}

// Summary is an Active at one moment.
type Summary struct {
	ID     int    `json:"id"`
	Match  string `json:"match"`
	Effect string `json:"effect"`
	Times  int    `json:"times"`
	Fired  int    `json:"fired"`
}

// Add starts a fault. A watch fault strikes the open watches at once.
func (in *Injector) Add(f Fault) (*Active, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if in.OnAdd != nil {
		in.OnAdd()
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lastID++
	a := &Active{ID: in.lastID, Fault: f, injector: in, removed: make(chan struct{})}
	in.faults = append(in.faults, a)
	in.narrate(f.Effect(), f.String())
	for _, w := range in.watches {
		if a.Watch != "" && w.ended == nil && a.claim(w.request) {
			w.strike(a)
		}
	}
	return a, nil
}

// Find returns the fault with an ID.
func (in *Injector) Find(id int) (*Active, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if i := slices.IndexFunc(in.faults, func(a *Active) bool { return a.ID == id }); i >= 0 {
		return in.faults[i], nil
	}
	return nil, fmt.Errorf("there is no fault %d", id)
}

// List returns the faults that have not been removed, those that are spent among them.
func (in *Injector) List() []Summary {
	in.mu.Lock()
	defer in.mu.Unlock()
	summaries := make([]Summary, len(in.faults))
	for i, a := range in.faults {
		summaries[i] = Summary{a.ID, a.String(), a.Effect(), a.Times, a.fired}
	}
	return summaries
}

// Fired counts the requests that the fault has struck.
func (a *Active) Fired() int {
	a.injector.mu.Lock()
	defer a.injector.mu.Unlock()
	return a.fired
}

// Remove ends the fault, and lets go of the requests and events that it holds.
func (a *Active) Remove() {
	in := a.injector
	in.mu.Lock()
	defer in.mu.Unlock()
	if i := slices.Index(in.faults, a); i >= 0 {
		in.faults = slices.Delete(in.faults, i, i+1)
		close(a.removed)
		in.narrate("remove", fmt.Sprint("fault ", a.ID))
	}
}

func (in *Injector) narrate(action, target string) {
	if in.Logger != nil {
		in.Logger.Debug("fault", "action", action, "target", target)
	}
}

// claim takes one of the fault's times for a request that it matches. The caller holds the lock.
func (a *Active) claim(r audit.Request) bool {
	if !a.strikes(r) || a.Times != 0 && a.claimed == a.Times {
		return false
	}
	a.claimed++
	if !a.AfterCommit {
		a.fired++
	}
	return true
}

// conclude settles the claim of a write. One that failed by itself was not what the fault is waiting for.
func (a *Active) conclude(committed bool) {
	a.injector.mu.Lock()
	defer a.injector.mu.Unlock()
	if committed {
		a.fired++
	} else {
		a.claimed--
	}
}

// admit returns the oldest fault that strikes a request, if any. A watch is registered in the same step, so
// that no fault can slip in between.
func (in *Injector) admit(r audit.Request, w *watch) *Active {
	in.mu.Lock()
	defer in.mu.Unlock()
	if w != nil {
		in.watches = append(in.watches, w)
	}
	for _, a := range in.faults {
		if a.claim(r) {
			if w != nil {
				w.strike(a)
			}
			return a
		}
	}
	return nil
}

// matchesNames reports whether it is worth reading a create's name out of its body.
func (in *Injector) matchesNames() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.ContainsFunc(in.faults, func(a *Active) bool { return a.Name != "" })
}

package etcd

import "sync"

// inflight counts the calls that are inside etcd, which must not close its database under them.
// Once drain has returned, none is inside and none can enter.
type inflight struct {
	mu     sync.RWMutex // orders every inside.Add before the inside.Wait of drain
	closed bool
	inside sync.WaitGroup
}

// enter reports whether a call may go ahead. If so, it must leave.
func (f *inflight) enter() bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if !f.closed {
		f.inside.Add(1)
	}
	return !f.closed
}

func (f *inflight) leave() { f.inside.Done() }

// drain refuses new calls, has interrupt end the long ones, and waits for all to leave.
func (f *inflight) drain(interrupt func()) {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	interrupt()
	f.inside.Wait()
}

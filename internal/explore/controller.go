package explore

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/user"
)

const (
	userPrefix = "explored-controller-"
	// stopTime is longer than the 30 seconds that controller-runtime gives its workers.
	stopTime = 45 * time.Second
)

// An instance is the controller from a start to a crash. Each is a user of its own, so a crash is exact: from the
// moment that it is dead, none of its requests is served, however long the process takes to go.
type instance struct {
	user   string
	output *tail
	cancel context.CancelFunc
	ended  chan struct{}
	err    error // set before ended is closed

	dead, heard      atomic.Bool
	watches, writing atomic.Int32 // requests under way
}

func (i *instance) hasEnded() bool {
	select {
	case <-i.ended:
		return true
	default:
		return false
	}
}

// startController starts an instance. Only the player changes r.instance, so it reads that without the lock.
func (r *run) startController() error {
	r.starts++
	i := &instance{user: fmt.Sprint(userPrefix, r.starts), output: &tail{}, ended: make(chan struct{})}
	config, err := r.cluster.UserConfig(i.user, user.SystemPrivilegedGroup)
	if err != nil {
		return err
	}
	var ctx context.Context
	ctx, i.cancel = context.WithCancel(r.ctx)
	r.mu.Lock()
	r.instance = i
	r.mu.Unlock()
	if len(r.base.runs) > 0 {
		r.watches = r.base.typical().watches
	}
	r.meter.Disturb("the controller's start")
	go func() {
		defer close(i.ended)
		i.err = r.cluster.Controller(ctx, config, i.output)
	}()
	return nil
}

// stopController kills the instance, and waits until it and its writes have ended.
func (r *run) stopController() error {
	i := r.instance
	if i == nil {
		return nil
	}
	i.dead.Store(true)
	i.cancel()
	err := wait.PollUntilContextTimeout(context.WithoutCancel(r.ctx), time.Millisecond, stopTime, true, func(context.Context) (bool, error) {
		return i.hasEnded() && i.writing.Load() == 0, nil
	})
	if err != nil {
		return errors.New("the controller goes on after its context has ended")
	}
	return nil
}

// restart brings the controller back as its Deployment would, after its Leases have run out.
func (r *run) restart(ctx context.Context) error {
	if err := errors.Join(r.stopController(), r.giveLeases(ctx, nobody)); err != nil {
		return err
	}
	r.note("the controller starts again")
	return r.startController()
}

package loop

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/doze"
)

// Election is one replica's part in the contest for a Lease.
//
// The holder renews twelve times in a Duration, and gives up when it has failed for two thirds of one. The
// others take over only when the Lease has not changed for a whole Duration, so by then the holder has stopped.
type Election struct {
	Client   *rest.Config
	Lease    Key
	Identity string
	Duration time.Duration // a whole number of seconds, since that is what a Lease records
	Logger   *slog.Logger
}

// Run calls lead each time that this replica gains the Lease, with a context that ends when it loses it.
// It returns when ctx ends or lead fails. Like a crash, that leaves the Lease to run out.
func (e Election) Run(ctx context.Context, lead func(context.Context) error) error {
	if e.Duration < time.Second || e.Duration%time.Second != 0 {
		return fmt.Errorf("a Lease lasts a whole number of seconds, not %v", e.Duration)
	}
	config := rest.CopyConfig(e.Client)
	config.Timeout = e.Duration / 2 // One lost request must not use up the whole deadline.
	server, err := connect(config, e.Lease.Name, new(counter))
	if err != nil {
		return err
	}
	defer server.close()

	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, stop := context.WithCancel(withoutKlog(ctx))
	defer stop()
	events := leaseEvents{newRecorder(), server, clock.From(ctx), e.Lease.Name}
	tasks.Go(func() { events.run(ctx, events.clock, orDiscard(e.Logger)) })

	lock := &leaseLock{interval: e.Duration / 12, LeaseLock: &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: e.Lease.Namespace, Name: e.Lease.Name},
		Client:     coordinationclient.New(server.rest(coordinationv1.SchemeGroupVersion)),
		LockConfig: resourcelock.ResourceLockConfig{Identity: e.Identity, EventRecorder: events},
	}}
	for ctx.Err() == nil {
		if err := e.term(ctx, lock, lead); err != nil {
			return err
		}
	}
	return nil
}

// term waits for the Lease, and leads until it is lost.
func (e Election) term(ctx context.Context, lock *leaseLock, lead func(context.Context) error) error {
	gained := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:          lock,
		LeaseDuration: e.Duration,
		RenewDeadline: e.Duration * 2 / 3,
		RetryPeriod:   lock.interval,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(held context.Context) { gained <- held },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	var contending sync.WaitGroup
	defer contending.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	contending.Go(func() { elector.Run(ctx) })

	select {
	case <-ctx.Done():
		return nil
	case held := <-gained:
		orDiscard(e.Logger).Debug("election", "lease", e.Lease.Name, "holder", e.Identity, "term", lock.transitions.Load())
		return lead(held)
	}
}

// leaseLock is client-go's lock, but for a cluster that dozes.
type leaseLock struct {
	*resourcelock.LeaseLock
	interval         time.Duration
	written, changed time.Time // when this replica last wrote the Lease, and last found it different
	seen             []byte
	naps             int
	transitions      atomic.Int64 // how often the Lease has changed hands, which is to it what the term is to Raft
}

// Get keeps a standby from looking while the holder renews seldom. After that the Lease counts as just renewed.
// A holder that was renewing when the cluster dozed off is one of its parts, and cannot die in its sleep.
func (l *leaseLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	if state := doze.From(ctx); state.Dozing() && time.Since(l.changed) < 6*l.interval {
		state.AwaitWaking(ctx)
		l.naps++
	}
	record, raw, err := l.LeaseLock.Get(ctx)
	if err == nil && !bytes.Equal(raw, l.seen) {
		l.seen, l.changed = raw, time.Now()
	}
	return record, fmt.Appendf(nil, "%s %d", raw, l.naps), err // The elector times from when these bytes last changed.
}

func (l *leaseLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	// The holder still renews within each Duration, so the Lease never looks lapsed.
	if int64(record.LeaderTransitions) == l.transitions.Load() && doze.From(ctx).Skips(l.written, 2*l.interval) {
		return nil
	}
	l.transitions.Store(int64(record.LeaderTransitions))
	sent := time.Now()
	err := l.LeaseLock.Update(ctx, record)
	if err == nil {
		l.written = sent
	}
	return err
}

// leaseEvents lets the lock record its LeaderElection Events.
type leaseEvents struct {
	*recorder
	server    *connection
	clock     *clock.Clock
	component string
}

func (l leaseEvents) Eventf(lease runtime.Object, eventType, reason, format string, args ...any) {
	writer := func() *connection { return l.server }
	l.add(&queuedEvent{writer, l.clock.Now(), l.component, origin{}, referenceTo(lease), eventType, reason, fmt.Sprintf(format, args...)})
}

package specimens

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
)

// The bugs that the loss of a Lease brings out.

const leaseDuration, renewDeadline, retryPeriod = 8 * time.Second, 6 * time.Second, 500 * time.Millisecond

var leadersWork = design{reconcile: func(ctx context.Context, o operator, w *Widget) error { return o.ensure(ctx, secretOf(w, "token")) }}

// lead contends for a Lease, and returns a context that ends when it is lost. The caller waits for running.
func lead(ctx context.Context, cluster *rest.Config, running *sync.WaitGroup) context.Context {
	won := make(chan context.Context, 1)
	running.Go(func() {
		leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: &resourcelock.LeaseLock{
				LeaseMeta: metav1.ObjectMeta{Namespace: "default", Name: "specimen"},
				Client:    coordinationv1.NewForConfigOrDie(cluster), LockConfig: resourcelock.ResourceLockConfig{Identity: rand.Text()},
			},
			LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { won <- term }, OnStoppedLeading: func() {}},
		})
	})
	select {
	case term := <-won:
		return term
	case <-ctx.Done():
		return ctx
	}
}

// outlivesItsLease waits to lead, and then works for ever. Fixed, it exits, as controller-runtime's manager does.
func outlivesItsLease(ctx context.Context, cluster *rest.Config, fixed bool) error {
	work := leadersWork
	if fixed {
		work.options = ctrl.Options{
			LeaderElection: true, LeaderElectionNamespace: "default", LeaderElectionID: "specimen",
			LeaseDuration: new(leaseDuration), RenewDeadline: new(renewDeadline), RetryPeriod: new(retryPeriod),
		}
		return work.run(ctx, cluster, fixed)
	}
	var running sync.WaitGroup
	defer running.Wait()
	lead(ctx, cluster, &running)
	return work.run(ctx, cluster, fixed)
}

// startsTwice contends again after a loss, and starts more workers beside those that it never stopped.
func startsTwice(ctx context.Context, cluster *rest.Config, fixed bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		term, until := lead(ctx, cluster, &running), ctx
		if fixed {
			until = term
		}
		running.Go(func() { _ = leadersWork.run(until, cluster, fixed) }) // It fails only when it is cut short.
		<-term.Done()
	}
	return nil
}

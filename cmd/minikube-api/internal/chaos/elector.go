package chaos

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// leaseDuration is the shortest that a Lease can record, so that it changes hands often.
const leaseDuration = time.Second

// contend runs client-go's own elector. A holder walks away after a while, as if it had crashed.
func (r *run) contend(ctx context.Context, api kubernetes.Interface, identity string) error {
	lock := recordingLock{r, &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: r.namespace, Name: ours},
		Client:     api.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
	}}
	for live := true; live; live = sleep(ctx, 2*leaseDuration) {
		turn, leave := context.WithCancel(ctx)
		elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
			Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: leaseDuration * 2 / 3, RetryPeriod: leaseDuration / 4,
			Callbacks: leaderelection.LeaderCallbacks{
				OnStartedLeading: func(held context.Context) {
					sleep(held, 2*leaseDuration)
					leave()
				},
				OnStoppedLeading: func() {},
			},
		})
		if err == nil {
			elector.Run(turn)
		}
		if leave(); err != nil {
			return err
		}
	}
	return nil
}

// recordingLock notes each write of the Lease that succeeds.
type recordingLock struct {
	run *run
	*resourcelock.LeaseLock
}

func (l recordingLock) Create(ctx context.Context, claim resourcelock.LeaderElectionRecord) error {
	return l.note(claim, l.LeaseLock.Create(ctx, claim))
}

func (l recordingLock) Update(ctx context.Context, claim resourcelock.LeaderElectionRecord) error {
	return l.note(claim, l.LeaseLock.Update(ctx, claim))
}

func (l recordingLock) note(claim resourcelock.LeaderElectionRecord, err error) error {
	if err == nil {
		l.run.record(func(h *history) { h.terms = append(h.terms, term{claim.LeaderTransitions, claim.HolderIdentity}) })
	}
	return err
}

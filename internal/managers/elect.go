package managers

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Contend takes part in an election as a manager would, but does nothing with the Lease except report when it
// gains and loses it. It returns when ctx ends.
func Contend(ctx context.Context, election loop.Election, report func(news string)) error {
	if err := checkLease(ctx, election); err != nil {
		return err
	}
	report("contends for")
	return election.Run(ctx, func(held context.Context) error {
		report("gained")
		if <-held.Done(); ctx.Err() == nil {
			report("lost")
		}
		return nil
	})
}

// checkLease finds the mistakes that an elector would meet by trying again in silence, such as a missing
// namespace or permission.
func checkLease(ctx context.Context, election loop.Election) error {
	client, err := coordinationclient.NewForConfig(election.Client)
	if err != nil {
		return err
	}
	leases, dryRun := client.Leases(election.Lease.Namespace), []string{metav1.DryRunAll}
	lease, err := leases.Get(ctx, election.Lease.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: election.Lease.Name}}
		_, err = leases.Create(ctx, lease, metav1.CreateOptions{DryRun: dryRun})
	case err == nil:
		_, err = leases.Update(ctx, lease, metav1.UpdateOptions{DryRun: dryRun})
	}
	if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
		return nil // That is a rival.
	}
	return err
}

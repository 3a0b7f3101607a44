package explore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/user"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"
)

const (
	nobody = ""
	rival  = "another-replica"
)

// standing is how far the loss of the controller's Leases has come.
type standing int

const (
	leading  standing = iota
	cutOff            // its renewals fail
	deposed           // the rival leads
	eligible          // the rival has gone, and the controller has yet to lead again
)

func (r *run) stand(s standing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.standing = s
}

func (r *run) stands(s standing) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.standing == s
}

// eachLease visits the Leases that the controller has written and that somebody holds.
func (r *run) eachLease(ctx context.Context, visit func(coordinationclient.LeaseInterface, *coordinationv1.Lease) error) error {
	r.mu.Lock()
	names := slices.Collect(maps.Keys(r.seen.leases))
	r.mu.Unlock()
	if len(names) == 0 {
		return nil
	}
	config, err := r.cluster.UserConfig(rival, user.SystemPrivilegedGroup)
	if err != nil {
		return err
	}
	client, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return err
	}
	for _, name := range names {
		leases := client.Leases(name.Namespace)
		lease, err := leases.Get(ctx, name.Name, metav1.GetOptions{})
		if err == nil && ptr.Deref(lease.Spec.HolderIdentity, nobody) != nobody {
			err = visit(leases, lease)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("the controller's Lease %s: %w", name, err)
		}
	}
	return nil
}

// giveLeases hands them to the rival for good, or to nobody, which spares a new instance the wait for them to run out.
func (r *run) giveLeases(ctx context.Context, holder string) error {
	return r.eachLease(ctx, func(leases coordinationclient.LeaseInterface, lease *coordinationv1.Lease) error {
		seconds, renewed := int32(time.Hour.Seconds()), time.Now()
		if holder == nobody {
			seconds, renewed = 1, renewed.Add(-time.Hour)
		}
		// A patch, since a dying holder may yet write.
		patch := fmt.Appendf(nil, `{"spec": {"holderIdentity": %q, "leaseDurationSeconds": %d, "renewTime": %q}}`,
			holder, seconds, renewed.UTC().Format(metav1.RFC3339Micro))
		_, err := leases.Patch(ctx, lease.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	})
}

// depose cuts the controller off from its Leases for as long as they last. That wait cannot be skipped: until it is
// over, the controller is right to believe that it leads.
func (r *run) depose(ctx context.Context) error {
	var term time.Duration
	err := r.eachLease(ctx, func(_ coordinationclient.LeaseInterface, lease *coordinationv1.Lease) error {
		term = max(term, time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second)
		return nil
	})
	if err != nil || term == 0 {
		return err
	}
	r.strike("the controller's renewals of its Lease begin to fail")
	r.stand(cutOff)
	if !r.control {
		if err := r.outlast(ctx, term, r.instance.hasEnded); err != nil {
			return err
		}
	}
	if r.instance.hasEnded() && !r.control {
		r.note("the controller exits")
		r.stand(leading)
		return r.restart(ctx)
	}
	if err := r.giveLeases(ctx, rival); err != nil {
		return err
	}
	r.note("the Lease has run out, and another replica takes it")
	r.stand(deposed)
	r.repair = func(ctx context.Context) error { return r.reinstate(ctx, term) }
	if !r.control {
		return nil
	}
	// A replica that has never led shows which writes need no Lease.
	if err := r.stopController(); err != nil {
		return err
	}
	return r.startController()
}

// reinstate lets the controller win its Leases back. If it does not try, a new replica does.
func (r *run) reinstate(ctx context.Context, term time.Duration) error {
	r.note("the other replica gives up the Lease")
	r.stand(eligible)
	if err := r.giveLeases(ctx, nobody); err != nil {
		return err
	}
	if err := r.outlast(ctx, term, func() bool { return r.stands(leading) || r.instance.hasEnded() }); err != nil || r.stands(leading) {
		return err
	}
	r.stand(leading)
	return r.restart(ctx)
}

// outlast waits for a time, and then long enough for the controller to have noticed, unless done is true before that.
func (r *run) outlast(ctx context.Context, d time.Duration, done func() bool) error {
	for began := time.Now(); !done(); {
		if time.Since(began) < d {
			r.meter.Disturb("the Lease")
		} else if r.meter.Silent(r.base.window) || time.Since(began) > d+r.Patience {
			break
		}
		if err := r.meter.Tick(ctx); err != nil {
			return err
		}
	}
	return nil
}

package kubelet

import (
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/doze"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// beatTimeout keeps a request that is never answered from silencing a machine for good.
const beatTimeout = 10 * time.Second

func (f *Fleet) setUpHeartbeat(c *loop.Controller) loop.Reconciler {
	f.heartbeat, c.Workers = c, min(len(f.machines), 16)
	f.nodes = loop.Watch(c, func(node *corev1.Node) []loop.Key {
		if f.byName[node.Name] == nil || isReady(node) {
			return nil
		}
		return loop.Self(node)
	})
	for _, m := range f.machines {
		c.Wake(context.Background(), loop.Key{Name: m.name})
	}
	return f.beat
}

// beat renews a machine's Lease, which is cheap. The Node is rewritten only if it has been declared not ready.
func (f *Fleet) beat(ctx context.Context, key loop.Key) (err error) {
	m := f.byName[key.Name]
	var on, registered bool
	if f.locked(func() { on, registered = m.on, m.registered }); !on {
		return nil
	}
	f.heartbeat.Poll(key, f.config.Heartbeat)
	if doze.From(ctx).Skips(m.lastBeat, f.config.Heartbeat) {
		return nil
	}
	m.lastBeat = time.Now()
	ctx, cancel := context.WithTimeout(ctx, beatTimeout)
	defer cancel()

	node, exists := f.nodes.Get(key)
	if !registered {
		if node, err = f.register(ctx, m); err != nil {
			return err
		}
	} else if !exists {
		return nil // As in Kubernetes, a machine whose Node has been deleted stays away until it boots again.
	}
	if err := f.renew(ctx, node, registered); err != nil {
		return err
	}
	if !isReady(node) {
		node = node.DeepCopy()
		node.Status.Conditions = healthy(node.Status.Conditions, f.clock.Now())
		if _, err := f.heartbeat.Client().CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	f.locked(func() {
		if m.registered = true; len(f.absent) == 1 && f.absent[m.name] {
			close(f.present)
		}
		delete(f.absent, m.name)
	})
	return nil
}

// register creates the machine's Node, unless an earlier boot has.
func (f *Fleet) register(ctx context.Context, m *machine) (*corev1.Node, error) {
	nodes := f.heartbeat.Client().CoreV1().Nodes()
	node, err := nodes.Create(ctx, m.describe(f.clock.Now()), metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		node, err = nodes.Get(ctx, m.name, metav1.GetOptions{})
	}
	if err != nil {
		return nil, err
	}
	// The API taints every new Node. Lifting that is a controller's job, but the controller may be switched off.
	notReady := func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady }
	if !slices.ContainsFunc(node.Spec.Taints, notReady) {
		return node, nil
	}
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, notReady)
	return nodes.Update(ctx, node, metav1.UpdateOptions{})
}

// renew first tries the write that is likely to succeed.
func (f *Fleet) renew(ctx context.Context, node *corev1.Node, likelyExists bool) error {
	leases := f.heartbeat.Client().CoordinationV1().Leases(corev1.NamespaceNodeLease)
	now := metav1.NowMicro()
	if !likelyExists {
		if _, err := leases.Create(ctx, f.newLease(node, now), metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	patch := fmt.Appendf(nil, `{"spec":{"renewTime":%q}}`, now.UTC().Format(metav1.RFC3339Micro))
	_, err := leases.Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		_, err = leases.Create(ctx, f.newLease(node, now), metav1.CreateOptions{})
	}
	return err
}

func (f *Fleet) newLease(node *corev1.Node, now metav1.MicroTime) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Name:            node.Name,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}},
		},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       &node.Name,
			LeaseDurationSeconds: new(max(1, int32(4*f.config.Heartbeat/time.Second))),
			RenewTime:            &now,
		},
	}
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// healthy returns the conditions of a machine that is well, after any that others have added.
func healthy(existing []corev1.NodeCondition, now time.Time) []corev1.NodeCondition {
	for _, c := range []corev1.NodeCondition{
		{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientMemory"},
		{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasNoDiskPressure"},
		{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientPID"},
		{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"},
	} {
		c.LastHeartbeatTime, c.LastTransitionTime = metav1.NewTime(now), metav1.NewTime(now)
		existing = append(slices.DeleteFunc(existing, func(old corev1.NodeCondition) bool { return old.Type == c.Type }), c)
	}
	return existing
}

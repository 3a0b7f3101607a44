package node

import (
	"context"
	"errors"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/doze"
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	// A node is unreachable when it has missed this many roll calls, which fill one grace period.
	rollCallsPerGrace = 4
	// firstLeaseGrace is for a Node that has no Lease, such as one that a test has made by hand.
	firstLeaseGrace = time.Minute
)

// rollCall is the key under which all nodes are checked for signs of life.
var rollCall = loop.Key{Name: "(all)"}

type lifecycle struct {
	*loop.Controller
	interval    time.Duration
	nodes       loop.Informer[*corev1.Node]
	leases      loop.Informer[*coordinationv1.Lease]
	byReadiness func(status string) []*corev1.Node
	podsOn      func(node string) []*corev1.Pod
	pulses      map[types.UID]pulse
}

// A pulse is a node's last sign of life. The times in it are the node's own, so they are only compared with
// each other, never with our clock.
type pulse struct {
	renewed, reported int64
	missed            int
	excused           int // the roll calls that it may have slept through
}

// Lifecycle notices nodes that have gone silent, and turns what is wrong with a node into taints.
func Lifecycle(grace time.Duration) func(*loop.Controller) loop.Reconciler {
	return func(c *loop.Controller) loop.Reconciler {
		c.Component, c.Workers = "node-controller", 1
		n := &lifecycle{Controller: c, interval: grace / rollCallsPerGrace}
		n.nodes = loop.WatchChanges(c, n.nodeChanged)
		n.byReadiness = n.nodes.Index(func(node *corev1.Node) []string { return []string{string(readiness(node).Status)} })
		n.leases = loop.Watch[*coordinationv1.Lease](c, nil)
		n.podsOn = loop.Watch[*corev1.Pod](c, nil).SharedIndex("node", nodeOfPod)
		return func(ctx context.Context, key loop.Key) error {
			if key == rollCall {
				return n.callRoll(ctx)
			}
			return n.react(ctx, key)
		}
	}
}

// nodeChanged also wakes the nodes that are down, since what is done about them depends on the others.
func (n *lifecycle) nodeChanged(old, now *corev1.Node) (keys []loop.Key) {
	if now != nil {
		keys = loop.Self(now)
	}
	if old == nil {
		n.Poll(rollCall, n.interval)
	}
	if old == nil || now == nil || readiness(old).Status != readiness(now).Status {
		keys = slices.Concat(keys, objects.Keys(n.byReadiness("False")), objects.Keys(n.byReadiness("Unknown")))
	}
	return keys
}

// callRoll counts silence in roll calls and not on the clock, and starts again after any failure. Time in which
// the control plane could not listen is thus never held against a node.
func (n *lifecycle) callRoll(ctx context.Context) error {
	earlier := n.pulses
	n.pulses = nil
	pulses := map[types.UID]pulse{}
	for _, node := range n.nodes.All() {
		n.Poll(rollCall, n.interval)
		if readiness(node).Status == corev1.ConditionUnknown {
			continue
		}
		p, err := n.listen(ctx, node, earlier[node.UID])
		if err != nil {
			return err
		}
		pulses[node.UID] = p
		if p.missed >= rollCallsPerGrace && (p.renewed != 0 || time.Duration(p.missed)*n.interval >= firstLeaseGrace) {
			if err := n.declareUnreachable(ctx, node); err != nil {
				return err
			}
		}
	}
	n.pulses = pulses
	return nil
}

func (n *lifecycle) listen(ctx context.Context, node *corev1.Node, last pulse) (pulse, error) {
	lease, exists := n.leases.Get(loop.Key{Namespace: corev1.NamespaceNodeLease, Name: node.Name})
	excused := exists && doze.From(ctx).Dozing() && last.excused <= doze.Slowdown
	if exists && last.missed > 0 && !excused {
		// A cache is just as silent when its watch has stalled or etcd has no quorum. A plain read is not.
		var err error
		lease, err = n.Client().CoordinationV1().Leases(lease.Namespace).Get(ctx, lease.Name, metav1.GetOptions{})
		if err != nil {
			return last, err
		}
	}
	p := pulse{renewed: last.renewed, reported: readiness(node).LastHeartbeatTime.Unix()}
	if exists && lease.Spec.RenewTime != nil {
		p.renewed = lease.Spec.RenewTime.UnixMicro()
	}
	if p.renewed == last.renewed && p.reported == last.reported {
		if p.missed, p.excused = last.missed, last.excused; excused {
			p.excused++
		} else {
			p.missed++
		}
	}
	return p, nil
}

// declareUnreachable says Unknown and not False: the machine may be well, behind a broken cable.
func (n *lifecycle) declareUnreachable(ctx context.Context, node *corev1.Node) error {
	node = node.DeepCopy()
	if readiness(node).Type == "" {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: corev1.NodeReady})
	}
	for i := range node.Status.Conditions {
		switch c := &node.Status.Conditions[i]; c.Type {
		case corev1.NodeReady, corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure:
			c.Status, c.LastTransitionTime = corev1.ConditionUnknown, n.Clock().Stamp()
			c.Reason, c.Message = "NodeStatusUnknown", "Kubelet stopped posting node status."
		}
	}
	if _, err := n.Client().CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{}); err != nil {
		return err
	}
	n.Event(ctx, node, "NodeNotReady", "Node %s status is now: NodeNotReady", node.Name)
	return nil
}

// react draws the consequences of a node's conditions.
func (n *lifecycle) react(ctx context.Context, key loop.Key) error {
	node, ok := n.nodes.Get(key)
	if !ok {
		return nil
	}
	status := readiness(node).Status
	down := status == corev1.ConditionFalse || status == corev1.ConditionUnknown
	// If every node seems down, the fault is more likely ours, and evicted Pods would have nowhere to go.
	evict := down && len(n.byReadiness("True")) > 0
	if taints := taintsFor(node, evict, n.Clock().Stamp()); !slices.Equal(taints, node.Spec.Taints) {
		node = node.DeepCopy()
		node.Spec.Taints = taints
		if _, err := n.Client().CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{}); err != nil {
			return objects.IgnoreGone(err)
		}
	}
	if !down {
		return nil
	}
	var errs []error
	for _, pod := range n.podsOn(node.Name) {
		errs = append(errs, n.markUnready(ctx, pod))
	}
	return errors.Join(errs...)
}

// markUnready speaks for a node that cannot, so that Services stop sending it traffic.
func (n *lifecycle) markUnready(ctx context.Context, pod *corev1.Pod) error {
	if !podstate.Ready(pod) {
		return nil
	}
	pod = pod.DeepCopy()
	for i := range pod.Status.Conditions {
		if c := &pod.Status.Conditions[i]; c.Type == corev1.PodReady {
			c.Status, c.LastTransitionTime = corev1.ConditionFalse, n.Clock().Stamp()
		}
	}
	if _, err := n.Client().CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
		return objects.IgnoreGone(err)
	}
	n.Warn(ctx, pod, "NodeNotReady", "Node is not ready")
	return nil
}

// conditionTaints are the taints that stand for a condition.
var conditionTaints = map[corev1.NodeCondition]string{
	{Type: corev1.NodeReady, Status: corev1.ConditionFalse}:             corev1.TaintNodeNotReady,
	{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}:           corev1.TaintNodeUnreachable,
	{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionTrue}:     corev1.TaintNodeMemoryPressure,
	{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue}:       corev1.TaintNodeDiskPressure,
	{Type: corev1.NodePIDPressure, Status: corev1.ConditionTrue}:        corev1.TaintNodePIDPressure,
	{Type: corev1.NodeNetworkUnavailable, Status: corev1.ConditionTrue}: corev1.TaintNodeNetworkUnavailable,
}

// taintsFor returns the node's taints, with those that this controller owns brought up to date.
func taintsFor(node *corev1.Node, evict bool, now metav1.Time) []corev1.Taint {
	taints := slices.Clone(node.Spec.Taints)
	set := func(key string, effect corev1.TaintEffect, wanted bool) {
		taint := corev1.Taint{Key: key, Effect: effect, TimeAdded: &now}
		same := func(t corev1.Taint) bool { return t.MatchTaint(&taint) }
		if !wanted {
			taints = slices.DeleteFunc(taints, same)
		} else if !slices.ContainsFunc(taints, same) {
			taints = append(taints, taint)
		}
	}
	set(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule, node.Spec.Unschedulable)
	for condition, key := range conditionTaints {
		holds := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == condition.Type && c.Status == condition.Status
		})
		set(key, corev1.TaintEffectNoSchedule, holds)
		if condition.Type == corev1.NodeReady {
			set(key, corev1.TaintEffectNoExecute, holds && evict)
		}
	}
	return taints
}

// readiness returns the node's Ready condition, which is empty if it has never reported one.
func readiness(node *corev1.Node) corev1.NodeCondition {
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady {
			return c
		}
	}
	return corev1.NodeCondition{}
}

func nodeOfPod(pod *corev1.Pod) []string { return []string{pod.Spec.NodeName} }

package admission

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	arithmetic "k8s.io/apiserver/pkg/quota/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/minikubeapi/minikube-api/internal/quota"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Charge refuses a write that would exceed one of the namespace's ResourceQuotas. Otherwise it returns
// operations that add its cost to their status.used, to be committed together with the object.
//
// That makes quota exact. Of two writes that want the last place, both are guarded by the same revision
// of the quota, so etcd takes one; the other is charged again, and finds the quota full.
func (c *Chain) Charge(ctx context.Context, r *Request) ([]store.Op, error) {
	var ops []store.Op
	for _, cached := range c.quotasOver(r) {
		if err := checkStated(r, cached); err != nil {
			return nil, err
		}
		if len(cost(r, cached)) == 0 {
			continue
		}
		op, err := c.charge(ctx, r, cached.Name)
		if err != nil {
			return nil, err
		}
		ops = append(ops, op...)
	}
	return ops, nil
}

func (c *Chain) quotasOver(r *Request) []*corev1.ResourceQuota {
	if !c.charges || r.Object == nil || !r.Kind.Namespaced || r.Subresource != "" && r.Subresource != "resize" {
		return nil
	}
	return decoded.NewSet[*corev1.ResourceQuota](c.store).List(r.Namespace)
}

// turnTime is the longest wait for a turn. It is short, since without a quorum no turn ends in time.
const turnTime = 500 * time.Millisecond

// AwaitTurn lines up the writes that a namespace's quotas charge for. Of n that raced, all but one would lose
// and race again. Only speed depends on it, so whoever has waited too long goes ahead.
func (c *Chain) AwaitTurn(ctx context.Context, r *Request) (end func()) {
	if slices.ContainsFunc(c.quotasOver(r), func(q *corev1.ResourceQuota) bool { return len(cost(r, q)) > 0 }) {
		turn := c.turns[crc32.ChecksumIEEE([]byte(r.Namespace))%uint32(len(c.turns))]
		select {
		case turn <- struct{}{}:
			return func() { <-turn }
		case <-time.After(turnTime):
		case <-ctx.Done():
		}
	}
	return func() {}
}

// turns are shared out among the namespaces by their names.
type turns [16]chan struct{}

func newTurns() (all turns) {
	for i := range all {
		all[i] = make(chan struct{}, 1)
	}
	return all
}

// charge reads the quota with a quorum, so that neither a refusal nor a retry rests on a stale cache.
func (c *Chain) charge(ctx context.Context, r *Request, name string) ([]store.Op, error) {
	kind := kinds.For[*corev1.ResourceQuota]()
	entry, err := c.store.Get(ctx, kind.Key(r.Namespace, name))
	if entry == nil {
		return nil, err
	}
	obj, err := decoded.Decode(ctx, kind, entry)
	if err != nil {
		return nil, err
	}
	q := obj.(*corev1.ResourceQuota)
	if err := spend(r, q); err != nil {
		return nil, err
	}
	q.ResourceVersion = ""
	value, err := kind.Codec.Store(ctx, q)
	return []store.Op{{Key: entry.Key, Revision: entry.Revision, Value: value}}, err
}

func spend(r *Request, q *corev1.ResourceQuota) error {
	wanted := cost(r, q)
	if unknown := arithmetic.Difference(sortedNames(wanted), sortedNames(q.Status.Used)); len(unknown) > 0 {
		return r.forbidden("status unknown for quota: %s, resources: %s", q.Name, join(unknown, func(name corev1.ResourceName) string { return string(name) }))
	}
	used := arithmetic.Add(q.Status.Used, wanted)
	if fits, over := arithmetic.LessThanOrEqual(arithmetic.Mask(used, sortedNames(wanted)), q.Status.Hard); !fits {
		slices.Sort(over)
		show := func(list corev1.ResourceList) string {
			return join(over, func(name corev1.ResourceName) string { return fmt.Sprintf("%s=%s", name, new(list[name])) })
		}
		return r.forbidden("exceeded quota: %s, requested: %s, used: %s, limited: %s", q.Name, show(wanted), show(q.Status.Used), show(q.Status.Hard))
	}
	q.Status.Used = used
	return nil
}

// cost returns what the write adds to the amounts that the quota limits. The limits are those of its
// status, so a quota holds only once its controller has counted what is already there.
func cost(r *Request, q *corev1.ResourceQuota) corev1.ResourceList {
	if !quota.InScope(q, r.Object) {
		return nil
	}
	usage := quota.Usage(r.Kind.GroupResource(), r.Object)
	if r.Old != nil && quota.InScope(q, r.Old) {
		usage = arithmetic.SubtractWithNonNegativeResult(usage, quota.Usage(r.Kind.GroupResource(), r.Old))
	}
	return arithmetic.RemoveZeros(arithmetic.Mask(usage, sortedNames(q.Status.Hard)))
}

// checkStated makes every container state the CPU and memory that the quota limits. One that did not
// would cost nothing, and could use any amount.
func checkStated(r *Request, q *corev1.ResourceQuota) error {
	pod, is := created[*corev1.Pod](r)
	if !is || !quota.InScope(q, pod) || resourcehelper.IsPodLevelResourcesSet(pod) {
		return nil
	}
	var missing []string
	for _, name := range sortedNames(q.Status.Hard) {
		plain, limit := strings.CutPrefix(strings.TrimPrefix(string(name), "requests."), "limits.")
		if plain != string(corev1.ResourceCPU) && plain != string(corev1.ResourceMemory) {
			continue
		}
		var silent []string
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			list := c.Resources.Requests
			if limit {
				list = c.Resources.Limits
			}
			if _, stated := list[corev1.ResourceName(plain)]; !stated {
				silent = append(silent, c.Name)
			}
		}
		if slices.Sort(silent); len(silent) > 0 {
			missing = append(missing, fmt.Sprintf("%s for: %s", name, strings.Join(silent, ",")))
		}
	}
	if len(missing) > 0 {
		return r.forbidden("failed quota: %s: must specify %s", q.Name, strings.Join(missing, "; "))
	}
	return nil
}

func join(names []corev1.ResourceName, show func(corev1.ResourceName) string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = show(name)
	}
	return strings.Join(shown, ",")
}

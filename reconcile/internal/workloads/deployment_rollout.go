package workloads

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// rollout is a Deployment beside its ReplicaSets. Its methods only calculate.
type rollout struct {
	*appsv1.Deployment
	current *appsv1.ReplicaSet   // runs the Deployment's template; nil if none does yet
	old     []*appsv1.ReplicaSet // in order of revision
	now     time.Time
}

// sizes is one step of a rollout: the new replicas of some ReplicaSets.
type sizes map[*appsv1.ReplicaSet]int32

func newRollout(d *appsv1.Deployment, sets []*appsv1.ReplicaSet, now time.Time) rollout {
	o := rollout{Deployment: d, now: now, old: slices.SortedFunc(slices.Values(sets), oldestRevisionFirst)}
	if i := slices.IndexFunc(o.old, o.runs); i >= 0 {
		o.current = o.old[i]
		o.old = slices.Delete(o.old, i, i+1)
	}
	return o
}

// all returns the ReplicaSets, with the current one last.
func (o rollout) all() []*appsv1.ReplicaSet {
	if o.current == nil {
		return o.old
	}
	return append(slices.Clip(o.old), o.current)
}

func (o rollout) wanted() int32 { return *o.Spec.Replicas }

func (o rollout) rolling() bool { return o.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType }

// bounds returns the fewest Pods that must be available, and the most that may exist. A rolling update is
// whatever can be done between the two.
func (o rollout) bounds() (floor, ceiling int32) {
	if !o.rolling() || o.wanted() == 0 {
		return o.wanted(), o.wanted()
	}
	unavailable := portion(o.Spec.Strategy.RollingUpdate.MaxUnavailable, o.wanted(), false)
	if o.surge() == 0 && unavailable == 0 {
		unavailable = 1 // Percentages that round to nothing would leave no room to move.
	}
	return max(o.wanted()-unavailable, 0), o.wanted() + o.surge()
}

func (o rollout) surge() int32 {
	if !o.rolling() {
		return 0
	}
	return min(portion(o.Spec.Strategy.RollingUpdate.MaxSurge, o.wanted(), true), math.MaxInt32-o.wanted())
}

// portion reads a number, or a percentage of a whole.
func portion(value *intstr.IntOrString, whole int32, roundUp bool) int32 {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(whole), roundUp) // An absent value is 0.
	return int32(min(n, math.MaxInt32))
}

// roll grows the current ReplicaSet as far as the ceiling allows, or else shrinks the old ones to the floor.
func (o rollout) roll() sizes {
	if size := o.room(); size != replicas(o.current) {
		return sizes{o.current: size}
	}
	floor, _ := o.bounds()
	step, oldestFirst := sizes{}, slices.SortedStableFunc(slices.Values(o.old), byCreation)

	// Old Pods that are not available go first, which is how a bad version is left behind. Some of them may
	// only be slow, so no more go than would leave the floor within reach.
	spare := sum(o.old, replicas) + available(o.current) - floor
	for _, set := range oldestFirst {
		if cut := min(spare, replicas(set)-available(set)); cut > 0 {
			step[set], spare = replicas(set)-cut, spare-cut
		}
	}
	spare = sum(o.all(), available) - floor
	for _, set := range oldestFirst {
		if cut := min(spare, available(set)); cut > 0 {
			step[set], spare = available(set)-cut, spare-cut
		}
	}
	return step
}

// room returns the size that the current ReplicaSet may have now.
func (o rollout) room() int32 {
	_, ceiling := o.bounds()
	size := ceiling - sum(o.old, occupancy)
	if len(objects.Where(o.old, counted)) < len(o.old) {
		size = 0 // One that was cut may still be creating Pods for its earlier size, which no status shows yet.
	}
	if o.current != nil {
		size = max(size, replicas(o.current))
	}
	return min(max(size, 0), o.wanted())
}

// retire empties the old ReplicaSets.
func (o rollout) retire() sizes {
	step := sizes{}
	for _, set := range objects.Where(o.old, populated) {
		step[set] = 0
	}
	return step
}

// resized is true if spec.replicas has changed since the ReplicaSets were last scaled.
func (o rollout) resized() bool { return slices.ContainsFunc(o.all(), o.missedResize) }

func (o rollout) missedResize(set *appsv1.ReplicaSet) bool {
	then, noted := set.Annotations[desiredAnnotation]
	return populated(set) && noted && then != strconv.Itoa(int(o.wanted()))
}

// resize follows spec.replicas without advancing the rollout.
func (o rollout) resize() sizes {
	sets := objects.Where(o.all(), populated)
	switch {
	case len(o.all()) == 0, len(sets) == 0 && o.wanted() == 0:
		return nil
	case len(sets) == 0:
		return sizes{cmp.Or(o.current, slices.MaxFunc(o.all(), byCreation)): o.wanted()}
	case len(sets) == 1:
		return sizes{sets[0]: o.wanted()}
	case o.current != nil && replicas(o.current) == o.wanted() && available(o.current) == o.wanted() && !o.missedResize(o.current):
		return o.retire()
	case !o.rolling():
		return nil
	}
	return o.apportion(sets)
}

// apportion fills the ceiling, and lets each version keep its share. A share is of the ceiling that the ReplicaSet
// was last scaled under, so that an attempt that got halfway can be repeated. The largest takes what is left over.
func (o rollout) apportion(sets []*appsv1.ReplicaSet) sizes {
	_, ceiling := o.bounds()
	total := sum(sets, replicas)
	left := ceiling - total
	slices.SortStableFunc(sets, byCreation)
	if left > 0 {
		slices.Reverse(sets) // Among equals the new grow first, and the old shrink first.
	}
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(replicas(b), replicas(a)) })

	step := sizes{}
	for _, set := range sets {
		before, _ := strconv.ParseUint(set.Annotations[ceilingAnnotation], 10, 31)
		share := math.Round(float64(replicas(set)) * float64(ceiling) / cmp.Or(float64(before), float64(total)))
		change := int32(min(share, math.MaxInt32)) - replicas(set)
		if left == 0 || left > 0 && change > left || left < 0 && change < left {
			change = left
		}
		step[set], left = replicas(set)+change, left-change
	}
	step[sets[0]] = max(step[sets[0]]+left, 0)
	return step
}

func byCreation(a, b *appsv1.ReplicaSet) int {
	return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
}

func replicas(set *appsv1.ReplicaSet) int32 { return *set.Spec.Replicas }

func populated(set *appsv1.ReplicaSet) bool { return replicas(set) > 0 }

// A ReplicaSet's status trails its spec. To hold both bounds, occupancy believes the higher of the two, and
// available the lower.

func occupancy(set *appsv1.ReplicaSet) int32 { return max(replicas(set), set.Status.Replicas) }

func available(set *appsv1.ReplicaSet) int32 { return min(replicas(set), set.Status.AvailableReplicas) }

// counted is true once a ReplicaSet's controller has seen its size, and has counted its Pods since.
func counted(set *appsv1.ReplicaSet) bool { return set.Status.ObservedGeneration >= set.Generation }

func drained(set *appsv1.ReplicaSet) bool { return occupancy(set) == 0 && counted(set) }

func sum(sets []*appsv1.ReplicaSet, count func(*appsv1.ReplicaSet) int32) (total int32) {
	for _, set := range sets {
		total += count(set)
	}
	return total
}

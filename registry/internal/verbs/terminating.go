package verbs

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// mark gives an object its deletionTimestamp if it has to stay for now, and reports whether it does.
// Marking is all that the server does. Whoever put a finalizer there sees the mark, cleans up, and takes it off.
func mark(kind *kinds.Kind, obj kinds.Object, options *metav1.DeleteOptions, now metav1.Time) (stays bool) {
	switch rules := kind.Deletion; {
	case obj.GetDeletionTimestamp() != nil:
		if shortenGrace(obj, options.GracePeriodSeconds) {
			return true
		}
	case rules.GracePeriod != nil:
		setDeadline(obj, now.Time, validGrace(rules.GracePeriod(obj, options.GracePeriodSeconds)))
		return true
	case rules.Begin != nil:
		obj.SetDeletionTimestamp(&now)
		rules.Begin(obj, options)
		return true
	case len(obj.GetFinalizers()) > 0:
		setDeadline(obj, now.Time, 0)
	default:
		return false
	}
	return !removable(kind, obj)
}

// shortenGrace is all that a second delete can do to a grace period. It reports whether it did.
func shortenGrace(obj kinds.Object, asked *int64) bool {
	given := ptr.Deref(obj.GetDeletionGracePeriodSeconds(), 0)
	if asked == nil || validGrace(*asked) >= given {
		return false
	}
	setDeadline(obj, obj.GetDeletionTimestamp().Add(-time.Duration(given)*time.Second), validGrace(*asked))
	return true
}

// validGrace takes a negative grace period for one second, so that a mistake does not force a deletion.
func validGrace(grace int64) int64 {
	if grace < 0 {
		return 1
	}
	return grace
}

// removable reports whether an object that is marked has nothing left to wait for.
func removable(kind *kinds.Kind, obj kinds.Object) bool {
	return len(obj.GetFinalizers()) == 0 && ptr.Deref(obj.GetDeletionGracePeriodSeconds(), 0) == 0 && !pending(kind, obj)
}

func pending(kind *kinds.Kind, obj kinds.Object) bool {
	return kind.Deletion.Pending != nil && kind.Deletion.Pending(obj)
}

func setDeadline(obj kinds.Object, asked time.Time, grace int64) {
	if obj.GetDeletionTimestamp() == nil && obj.GetGeneration() > 0 {
		obj.SetGeneration(obj.GetGeneration() + 1) // Controllers that look only at new generations must see this.
	}
	obj.SetDeletionTimestamp(&metav1.Time{Time: asked.Add(time.Duration(grace) * time.Second)})
	obj.SetDeletionGracePeriodSeconds(&grace)
}

// setPropagation records what is to become of an object's dependents as a finalizer, which is an order to the
// garbage collector. Background deletion needs none: the collector notices when the owner has gone.
func setPropagation(kind *kinds.Kind, obj kinds.Object, options *metav1.DeleteOptions) {
	isOrder := func(finalizer string) bool {
		return finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
	}
	policy := ptr.Deref(options.PropagationPolicy, "")
	switch orphan := options.OrphanDependents; { //nolint:staticcheck // Old clients still send it.
	case kind.Deletion.NoDependents:
		policy = metav1.DeletePropagationBackground
	case orphan != nil && *orphan:
		policy = metav1.DeletePropagationOrphan
	case orphan != nil, policy != "":
	case !kind.OrphanByDefault, slices.ContainsFunc(obj.GetFinalizers(), isOrder):
		return
	default:
		policy = metav1.DeletePropagationOrphan
	}
	order := map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationOrphan:     metav1.FinalizerOrphanDependents,
		metav1.DeletePropagationForeground: metav1.FinalizerDeleteDependents,
	}[policy]
	finalizers := slices.DeleteFunc(slices.Clone(obj.GetFinalizers()), func(f string) bool { return isOrder(f) && f != order })
	if order != "" && !slices.Contains(finalizers, order) {
		finalizers = append(finalizers, order)
	}
	if !slices.Equal(finalizers, obj.GetFinalizers()) {
		obj.SetFinalizers(finalizers)
	}
}

package specimens

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// The bugs that a stale cache, a lagging one or a missed state brings out.

const finalizer = "example.com/cleanup"

// finalizing returns a reconciler that keeps one child, and cleans up before a Widget goes.
func finalizing(child func(*Widget) client.Object, cleanUp func(context.Context, operator, *Widget) error) design {
	return design{owns: storage, reconcile: func(ctx context.Context, o operator, w *Widget) error {
		if w.DeletionTimestamp != nil {
			if err := cleanUp(ctx, o, w); err != nil {
				return err
			}
			controllerutil.RemoveFinalizer(w, finalizer)
			return client.IgnoreNotFound(o.Update(ctx, w))
		}
		if controllerutil.AddFinalizer(w, finalizer) {
			return o.Update(ctx, w)
		}
		return o.ensure(ctx, child(w))
	}}
}

// claimsByLabel deletes whichever claims have the label, even those of a new Widget of the same name.
var claimsByLabel = finalizing(func(w *Widget) client.Object { return claimOf(w, 0) }, func(ctx context.Context, o operator, w *Widget) error {
	current := w.DeepCopyObject().(*Widget)
	if found, err := exists(ctx, o.liveIfFixed(), current); !found || current.UID != w.UID {
		return err
	}
	return o.DeleteAllOf(ctx, &corev1.ConfigMap{}, client.InNamespace(w.Namespace), labelsOf(w))
})

// setByName deletes the StatefulSet with no precondition.
var setByName = finalizing(func(w *Widget) client.Object { return setOf(w) }, func(ctx context.Context, o operator, w *Widget) error {
	set := setOf(w)
	if found, err := exists(ctx, o, set); !found {
		return err
	}
	if !o.fixed {
		return client.IgnoreNotFound(o.Delete(ctx, set))
	}
	// One cache may catch up before the other, so even the set that it sees may be a later Widget's.
	if metav1.IsControlledBy(set, w) {
		return o.remove(ctx, set)
	}
	return nil
})

// resizesByDeleting believes an old size, and deletes the StatefulSet for it.
var resizesByDeleting = design{owns: storage, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	if found, err := exists(ctx, o.liveIfFixed(), w); !found {
		return err
	}
	set := setOf(w)
	switch found, err := exists(ctx, o.live, set); {
	case err != nil:
		return err
	case !found:
		return o.Create(ctx, set)
	case *set.Spec.Replicas != w.Spec.Size:
		return o.remove(ctx, set)
	}
	return nil
}}

// collectsOrphans deletes the Secrets of a Widget that it does not see.
var collectsOrphans = design{
	owns:      secrets,
	reconcile: func(ctx context.Context, o operator, w *Widget) error { return o.ensure(ctx, secretOf(w, "password")) },
	absent: func(ctx context.Context, o operator, w *Widget) error {
		if found, err := exists(ctx, o.liveIfFixed(), w); found || err != nil {
			return err
		}
		return client.IgnoreNotFound(o.Delete(ctx, secretOf(w, "password")))
	},
}

// countsItsCache creates as many Pods as its cache lacks.
var countsItsCache = design{owns: pods, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	var have corev1.PodList
	if err := o.liveIfFixed().List(ctx, &have, labelsOf(w)); err != nil {
		return err
	}
	for range int(w.Spec.Size) - len(have.Items) {
		pod := podOf(w, "")
		pod.Name, pod.GenerateName = "", pod.Name
		if err := o.Create(ctx, pod); err != nil {
			return err
		}
	}
	return o.report(ctx, w, func(s *widgetStatus) { s.Size = w.Spec.Size })
}}

// neverShrinks ends at the largest size that it happened to see.
var neverShrinks = design{owns: storage, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	set := setOf(w)
	if err := o.ensure(ctx, set); err != nil || *set.Spec.Replicas == w.Spec.Size || *set.Spec.Replicas > w.Spec.Size && !o.fixed {
		return err
	}
	set.Spec.Replicas = &w.Spec.Size
	return o.Update(ctx, set)
}}

// twoPasses marks a spare Pod in one pass and deletes it in the next. It forgets one that is wanted again in between.
var twoPasses = design{owns: pods, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	for n := range w.Spec.Size {
		pod := podOf(w, n)
		if err := o.ensure(ctx, pod); err != nil {
			return err
		}
		if o.fixed && pod.Labels["state"] != "" {
			delete(pod.Labels, "state")
			return o.Update(ctx, pod)
		}
	}
	spare := podOf(w, w.Spec.Size)
	if found, err := exists(ctx, o, spare); !found {
		return err
	} else if spare.Labels["state"] != "" {
		return o.remove(ctx, spare)
	}
	spare.Labels["state"] = "decommissioned"
	return o.Update(ctx, spare)
}}

// cleansOnDelete removes its Secret only if it hears of the deletion.
var cleansOnDelete = design{
	reconcile: func(ctx context.Context, o operator, w *Widget) error {
		secret := secretOf(w, "password")
		if !o.fixed {
			secret.OwnerReferences = nil
		}
		return o.ensure(ctx, secret)
	},
	absent: func(ctx context.Context, o operator, w *Widget) error {
		return client.IgnoreNotFound(o.Delete(ctx, secretOf(w, "password")))
	},
}

// ignoresTombstones takes whatever its handler for deletions is given for a Widget.
var ignoresTombstones = design{
	reconcile: func(ctx context.Context, o operator, w *Widget) error { return o.ensure(ctx, secretOf(w, "policy")) },
	setUp: func(ctx context.Context, manager ctrl.Manager, o operator) error {
		informer, err := manager.GetCache().GetInformer(ctx, &Widget{})
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(deleted any) {
			if tombstone, missed := deleted.(cache.DeletedFinalStateUnknown); missed && o.fixed {
				deleted = tombstone.Obj
			}
			manager.GetLogger().Info("deleted", "name", deleted.(*Widget).Name)
		}})
		return err
	},
}

package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

var errNoScale = errors.New("it does not exist, or has no scale subresource")

// A workload is whatever says how many Pods there should be.
type workload struct {
	uid      types.UID
	replicas int32
}

// declared adds up the replicas of the workloads that the Pods belong to.
func (d *disruption) declared(ctx context.Context, budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) (total int, _ error) {
	owners, workloads, unmanaged := map[types.UID]*metav1.OwnerReference{}, sets.New[workload](), 0
	for _, pod := range pods {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
			owners[owner.UID] = owner
		} else {
			unmanaged++
		}
	}
	if unmanaged > 0 {
		d.Warn(ctx, budget, "UnmanagedPods", "%d of the selected Pods have no controller, so only a number for minAvailable can count them", unmanaged)
	}
	for _, uid := range slices.Sorted(maps.Keys(owners)) {
		found, err := d.workloadOf(ctx, budget.Namespace, owners[uid])
		if err != nil {
			return 0, fmt.Errorf("cannot tell how many replicas the %s %s should have: %w", owners[uid].Kind, owners[uid].Name, err)
		}
		workloads.Insert(found)
	}
	for found := range workloads {
		total += int(found.replicas)
	}
	return total, nil
}

// workloadOf looks past a ReplicaSet to its Deployment, since during a rollout there are several.
func (d *disruption) workloadOf(ctx context.Context, namespace string, owner *metav1.OwnerReference) (workload, error) {
	key := loop.Key{Namespace: namespace, Name: owner.Name}
	if set, ok := d.statefulSets.Get(key); ok && set.UID == owner.UID {
		return workload{set.UID, *set.Spec.Replicas}, nil
	}
	set, ok := d.replicaSets.Get(key)
	if !ok || set.UID != owner.UID {
		return d.askScale(ctx, namespace, owner)
	}
	if above := metav1.GetControllerOfNoCopy(set); above != nil {
		if deployment, ok := d.deployments.Get(loop.Key{Namespace: namespace, Name: above.Name}); ok && deployment.UID == above.UID {
			return workload{deployment.UID, *deployment.Spec.Replicas}, nil
		}
	}
	return workload{set.UID, *set.Spec.Replicas}, nil
}

// askScale serves an owner of any other kind, a custom one above all.
func (d *disruption) askScale(ctx context.Context, namespace string, owner *metav1.OwnerReference) (workload, error) {
	scale, err := objects.GetScale(ctx, d.Controller, owner.APIVersion, owner.Kind, loop.Key{Namespace: namespace, Name: owner.Name})
	switch {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || err == nil && scale.UID != owner.UID:
		return workload{}, errNoScale
	case err != nil:
		return workload{}, err
	}
	return workload{scale.UID, scale.Spec.Replicas}, nil
}

package workloads

import (
	"context"
	"encoding/json"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// ReplicationControllers serves the ReplicaSet's forerunner, which differs only in its Go types.
func ReplicationControllers(c *loop.Controller) loop.Reconciler {
	c.Component = "replication-controller"
	f := watchReplicas(c, func(rc *corev1.ReplicationController) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}
	})
	return func(ctx context.Context, key loop.Key) error {
		rc, ok := f.owners.Get(key)
		if !ok {
			return nil
		}
		spec := appsv1.ReplicaSetSpec{Replicas: rc.Spec.Replicas, MinReadySeconds: rc.Spec.MinReadySeconds, Template: *rc.Spec.Template}
		before := recast[appsv1.ReplicaSetStatus](rc.Status)
		status, err := replicate(ctx, f, rc, spec, before)
		if equality.Semantic.DeepEqual(status, before) {
			return err
		}
		rc = rc.DeepCopy()
		rc.Status = recast[corev1.ReplicationControllerStatus](status)
		return errors.Join(err, objects.UpdateStatus(ctx, f.owners, c.Client().CoreV1().ReplicationControllers(rc.Namespace).UpdateStatus, rc))
	}
}

// recast converts between API types that have the same JSON.
func recast[To any](from any) (to To) {
	data, _ := json.Marshal(from)
	_ = json.Unmarshal(data, &to)
	return to
}

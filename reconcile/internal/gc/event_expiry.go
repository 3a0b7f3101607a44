package gc

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// EventExpiry deletes the Events that last happened longer ago than ttl. Kubernetes leaves this to etcd's leases.
// It sweeps and does not watch, since a cache of Events would be the largest of all.
func EventExpiry(ttl time.Duration) func(*loop.Controller) loop.Reconciler {
	return func(c *loop.Controller) loop.Reconciler {
		c.Workers = 1
		c.Chore(loop.Key{Name: "sweep"}, ttl/10)
		return func(ctx context.Context, key loop.Key) error {
			c.Chore(key, ttl/10)
			events, err := c.Client().CoreV1().Events("").List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			for _, event := range events.Items {
				if c.Clock().Since(lastSeen(&event)) < ttl {
					continue
				}
				err := c.Client().CoreV1().Events(event.Namespace).Delete(ctx, event.Name, *metav1.NewRVDeletionPrecondition(event.ResourceVersion))
				if objects.IgnoreGone(err) != nil {
					return err
				}
			}
			return nil
		}
	}
}

func lastSeen(event *corev1.Event) time.Time {
	times := []time.Time{event.CreationTimestamp.Time, event.LastTimestamp.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

package loop_test

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

func TestSettleWaitsForAChainOfWrites(t *testing.T) {
	h := newHarness(t)
	const length = 30
	h.start(func(c *loop.Controller) loop.Reconciler {
		loop.Watch(c, loop.Self[*corev1.Secret])
		return func(ctx context.Context, key loop.Key) (err error) {
			if len(key.Name) < length {
				next := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: key.Name + "a"}}
				_, err = c.Client().CoreV1().Secrets(key.Namespace).Create(ctx, next, metav1.CreateOptions{})
			}
			return err
		}
	})
	h.Create(secret("a"))
	h.settle()
	if n := len(strings.Fields(h.Get("secrets", "{.items[*].metadata.name}"))); n != length {
		t.Errorf("it settled after %d writes of %d", n, length)
	}
}

func TestSettleWaitsForCachesAndSaysWhoIsMissing(t *testing.T) {
	h := newHarness(t)
	h.onSecrets(idle)
	h.settle()
	if err := h.monitor.Settle(briefly(t), "test", "absent"); err == nil || !strings.Contains(err.Error(), "nobody is running absent") {
		t.Errorf("without one of its Groups, Settle returned %v", err)
	}
	held := h.delayWatch("secrets")
	h.Create(secret("a"))
	if h.monitor.Settle(briefly(t)) == nil {
		t.Error("it settled while a change was on its way")
	}
	held.Remove()
	h.settle()
}

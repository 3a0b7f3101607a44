package loop_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestChangesToAKeyInHandCostOneMoreReconcile(t *testing.T) {
	h := newHarness(t)
	var calls, others atomic.Int32
	release := make(chan struct{})
	h.onSecrets(func(ctx context.Context, key loop.Key) error {
		if key.Name != "busy" {
			others.Add(1)
		} else if calls.Add(1) == 1 {
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return nil
	})
	h.Create(secret("busy"))
	h.eventually(func() bool { return calls.Load() == 1 })
	for n := range 10 {
		h.Patch("secrets/busy", fmt.Sprintf("metadata: {labels: {change: c%d}}", n))
	}
	// The queue is in order, so a free worker that has reached this key has passed over the other.
	h.Create(secret("later"))
	h.eventually(func() bool { return others.Load() == 1 })
	if n := calls.Load(); n != 1 {
		t.Errorf("%d workers were given the key at once", n)
	}
	close(release)
	if h.settle(); calls.Load() != 2 {
		t.Errorf("there were %d reconciles, want 2", calls.Load())
	}
}

func TestAKeyThatFailsComesBack(t *testing.T) {
	h := newHarness(t)
	var calls atomic.Int32
	h.onSecrets(func(context.Context, loop.Key) error {
		if calls.Add(1) <= 5 {
			return errors.New("not yet")
		}
		return nil
	})
	h.Create(secret("a"))
	if h.settle(); calls.Load() != 6 {
		t.Errorf("it settled after %d reconciles, want 6", calls.Load())
	}
}

func TestARefusalIsRetriedButNotWaitedFor(t *testing.T) {
	h := newHarness(t)
	var calls atomic.Int32
	h.onSecrets(func(context.Context, loop.Key) error {
		calls.Add(1)
		return apierrors.NewForbidden(corev1.Resource("pods"), "a", errors.New("exceeded quota"))
	})
	h.Create(secret("a"))
	h.settle()
	h.eventually(func() bool { return calls.Load() > 1 })
}

func TestWorkWaitsForEveryCacheToFill(t *testing.T) {
	h := newHarness(t)
	h.Create(secret("a"), secret("b"))
	slow := simtest.Inject(t, h.Cluster.Cluster, sim.Fault{Match: sim.Match{User: user, Resource: "secrets"}, Delay: time.Hour})
	var seen atomic.Int32
	h.start(func(c *loop.Controller) loop.Reconciler {
		secrets := loop.Watch[*corev1.Secret](c, nil)
		c.Wake(t.Context(), loop.Key{Name: "at once"})
		return func(context.Context, loop.Key) error {
			seen.Store(int32(len(secrets.All())))
			return nil
		}
	})
	h.eventually(func() bool { return slow.Fired() > 0 })
	slow.Remove()
	if h.settle(); seen.Load() != 2 {
		t.Errorf("the reconciler saw %d Secrets, want 2", seen.Load())
	}
}

func TestAPanicIsLoggedWithItsStackAndOutlived(t *testing.T) {
	h := newHarness(t)
	var log bytes.Buffer
	var calls atomic.Int32
	h.logger = slog.New(slog.NewTextHandler(&log, nil))
	h.start(func(c *loop.Controller) loop.Reconciler {
		loop.Watch(c, func(*corev1.Secret) []loop.Key { panic("in a rule") })
		loop.Watch(c, loop.Self[*corev1.Secret])
		return func(context.Context, loop.Key) error {
			if calls.Add(1) == 1 {
				panic("in a reconciler")
			}
			return nil
		}
	})
	h.Create(secret("a"))
	if h.settle(); calls.Load() != 2 {
		t.Errorf("there were %d reconciles, want 2", calls.Load())
	}
	for _, value := range []string{"in a rule", "in a reconciler"} {
		_, rest, _ := strings.Cut(log.String(), fmt.Sprintf("level=ERROR msg=panic in=test-controller value=%q stack=", value))
		if stack, _, _ := strings.Cut(rest, "\n"); !strings.Contains(stack, t.Name()) {
			t.Errorf("the panic %s has no stack in:\n%s", value, &log)
		}
	}
}

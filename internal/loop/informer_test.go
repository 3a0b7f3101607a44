package loop_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func idle(context.Context, loop.Key) error { return nil }

// briefly is the context of a wait that should not end. A slow machine can only make it look right.
func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestWaitsLastUntilTheCacheShowsTheWrite(t *testing.T) {
	h := newHarness(t)
	var secrets loop.Informer[*corev1.Secret]
	h.start(func(c *loop.Controller) loop.Reconciler {
		secrets = loop.Watch[*corev1.Secret](c, nil)
		return idle
	})
	h.settle()
	var written *corev1.Secret
	create := func() {
		var err error
		written, err = h.Client.CoreV1().Secrets("default").
			Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "s-"}}, metav1.CreateOptions{})
		h.Must(err)
	}
	remove := func() { h.Delete("secrets/" + written.Name) }
	for _, step := range []struct {
		name   string
		write  func()
		wait   func(context.Context) error
		cached int
	}{
		{"Await", create, func(ctx context.Context) error { return secrets.Await(ctx, written) }, 1},
		{"AwaitDeletion", remove, func(ctx context.Context) error { return secrets.AwaitDeletion(ctx, written) }, 0},
		{"CatchUp with a create", create, secrets.CatchUp, 1},
		{"CatchUp with a delete", remove, secrets.CatchUp, 0},
	} {
		held := h.delayWatch("secrets")
		step.write()
		if err := step.wait(briefly(t)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s returned %v while the cache was behind", step.name, err)
		}
		held.Remove()
		if h.Must(step.wait(t.Context())); len(secrets.All()) != step.cached {
			t.Errorf("after %s the cache has %d Secrets, want %d", step.name, len(secrets.All()), step.cached)
		}
	}
}

func TestAWriteThatTimedOutButHappenedIsNotRepeated(t *testing.T) {
	h := newHarness(t)
	h.start(func(c *loop.Controller) loop.Reconciler {
		loop.Watch(c, loop.Self[*corev1.Secret])
		copies := loop.RequireFresh(c, loop.Watch[*corev1.ConfigMap](c, nil))
		return func(ctx context.Context, key loop.Key) (err error) {
			if len(copies.In(key.Namespace)) == 0 {
				made := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "copy-"}}
				_, err = c.Client().CoreV1().ConfigMaps(key.Namespace).Create(ctx, made, metav1.CreateOptions{})
			}
			return err
		}
	})
	h.settle()
	requests := sim.Match{User: user, Resource: "configmaps"}
	held := h.delayWatch("configmaps")
	before := len(h.Requests(requests))
	simtest.Inject(t, h.Cluster.Cluster, sim.Fault{Match: requests, AfterCommit: true, Times: 1})
	h.Create(secret("a"))
	h.AwaitRequests(requests, before+2) // The create, and whatever the controller does next.
	held.Remove()
	h.settle()
	h.Expect("configmaps", "{.items[*].metadata.generateName}", "copy-")
}

func TestChangesMissedByABrokenWatchAreMadeUp(t *testing.T) {
	h := newHarness(t)
	h.Create(secret("changed"), secret("deleted"), secret("replaced"), secret("same"))
	var heard []string
	h.start(func(c *loop.Controller) loop.Reconciler {
		loop.WatchChanges(c, func(old, now *corev1.Secret) []loop.Key {
			switch {
			case old == nil:
				heard = append(heard, "+"+now.Name)
			case now == nil:
				heard = append(heard, "-"+old.Name)
			default:
				heard = append(heard, "~"+now.Name)
			}
			return nil
		})
		return idle
	})
	h.settle()
	heard = nil

	held := h.delayWatch("secrets")
	h.Patch("secrets/changed", "metadata: {labels: {a: b}}")
	h.Delete("secrets/deleted")
	h.Delete("secrets/replaced")
	h.Create(secret("replaced"), secret("new"))
	watches := sim.Match{User: user, Verb: "watch", Resource: "secrets"}
	simtest.Inject(t, h.Cluster.Cluster, sim.Fault{Match: watches, Watch: sim.ExpireWatch, Times: 1})
	h.AwaitRequests(watches, 2)
	held.Remove()
	h.settle()
	slices.Sort(heard)
	if diff := cmp.Diff([]string{"+new", "+replaced", "-deleted", "-replaced", "~changed"}, heard); diff != "" {
		t.Errorf("the changes (-want +got):\n%s", diff)
	}
}

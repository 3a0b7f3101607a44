package loop_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestALeaderThatCannotRenewStopsBeforeTheNextStarts(t *testing.T) {
	h := newHarness(t)
	var mu sync.Mutex
	var history []string
	record := func(events ...string) []string {
		mu.Lock()
		defer mu.Unlock()
		history = append(history, events...)
		return slices.Clone(history)
	}
	contend := func(name string) {
		config, err := h.UserConfig(name, "system:masters")
		h.Must(err)
		election := loop.Election{Client: config, Lease: loop.Key{Namespace: "default", Name: "test"}, Identity: name, Duration: 4 * time.Second}
		h.background(func(ctx context.Context) error {
			return election.Run(ctx, func(held context.Context) error {
				record(name + " starts")
				<-held.Done()
				record(name + " stops")
				return nil
			})
		})
	}
	contend("first")
	h.eventually(func() bool { return len(record()) > 0 })
	contend("second")
	simtest.Inject(t, h.Cluster.Cluster, sim.Fault{Match: sim.Match{User: "first", Resource: "leases"}, Status: 500})
	h.eventually(func() bool { return slices.Contains(record(), "second starts") })
	if diff := cmp.Diff([]string{"first starts", "first stops", "second starts"}, record()); diff != "" {
		t.Errorf("the terms (-want +got):\n%s", diff)
	}
}

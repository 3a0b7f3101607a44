package reconcile_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

var seeds = flag.Int("seeds", 2, "how many random histories TestTheClusterConverges tries")

// A wish is a workload as last declared. With no image, it has been deleted.
type wish struct {
	kind, collection, name string
	replicas               int
	image                  string
}

func TestTheClusterConverges(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			c := clustertest.New(t, sim.Config{Members: 3, LeaseDuration: 2 * time.Second, ElectionTimeout: 500 * time.Millisecond})
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			wishes := []*wish{
				{kind: "Deployment", collection: "deployments", name: "web"},
				{kind: "Deployment", collection: "deployments", name: "api"},
				{kind: "StatefulSet", collection: "statefulsets", name: "db"},
				{kind: "DaemonSet", collection: "daemonsets", name: "agent"},
			}
			for step := range 30 {
				switch w := wishes[random.IntN(len(wishes))]; step % 15 {
				case 7:
					c.Must(failure(c.KillManager(t.Context(), "all")))
					c.Must(failure(c.StartManager(t.Context(), "all")))
				case 12:
					loseQuorumDuring(c, w)
				default:
					edit(c, w, random)
				}
			}
			expectWishes(c, wishes)
		})
	}
}

// edit does not wait for the controllers, so the next step finds them at work.
func edit(c *clustertest.Cluster, w *wish, random *rand.Rand) {
	policy := []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground}[random.IntN(2)]
	switch random.IntN(8) {
	case 0:
		w.image = ""
		deleteDespiteFaults(c, w.collection+"?fieldSelector=metadata.name="+w.name, policy)
		c.Await(w.collection+"/"+w.name, "", clustertest.Gone)
	case 1:
		deleteDespiteFaults(c, "pods?app="+w.name, policy)
	case 2:
		deleteDespiteFaults(c, "replicasets?app="+w.name, policy)
	default:
		w.replicas, w.image = random.IntN(5), fmt.Sprint("v", 1+random.IntN(3))
		simtest.WaitFor(c.T, nil, func(ctx context.Context) (any, error) { return nil, declare(ctx, c, w) })
	}
}

// deleteDespiteFaults deletes a list, through whatever election is under way.
func deleteDespiteFaults(c *clustertest.Cluster, path string, policy metav1.DeletionPropagation) {
	simtest.WaitFor(c.T, nil, func(ctx context.Context) (any, error) {
		return nil, c.TryDelete(ctx, path, policy)
	})
}

func declare(ctx context.Context, c *clustertest.Cluster, w *wish) error {
	spec := fmt.Sprint("replicas: ", w.replicas)
	if w.kind == "DaemonSet" {
		w.replicas, spec = 3, ""
	}
	manifest := strings.Replace(workload(w.kind, w.name, spec), "image: v1", "image: "+w.image, 1)
	return failure(c.Apply(ctx, "---\n"+manifest))
}

// loseQuorumDuring takes the leader and a follower away from a rollout, until the manager has given up its Lease.
func loseQuorumDuring(c *clustertest.Cluster, w *wish) {
	w.replicas, w.image = 4, w.image+"x"
	simtest.WaitFor(c.T, nil, func(ctx context.Context) (any, error) { return nil, declare(ctx, c, w) })
	c.Must(failure(c.KillMember(c.T.Context(), "leader,follower")))
	simtest.WaitFor(c.T, 0, func(context.Context) (held int, _ error) {
		for _, manager := range c.Managers() {
			held += len(manager.Leases)
		}
		return held, nil
	})
	c.Must(failure(c.StartMember(c.T.Context(), "all")))
}

// expectWishes checks that there is a ready Pod for each that was declared, and nothing else.
func expectWishes(c *clustertest.Cluster, wishes []*wish) {
	var want string
	for _, w := range wishes {
		if w.image != "" {
			want += strings.Repeat(w.name+":"+w.image+":true ", w.replicas)
			continue
		}
		for _, children := range []string{"replicasets", "controllerrevisions"} {
			c.Await(children+"?app="+w.name, names, "")
		}
	}
	const summary = clustertest.AnyOrder + "{range .items[*]}{.metadata.labels.app}:{.spec.containers[0].image}:{.status.containerStatuses[0].ready} {end}"
	c.Await("pods", summary, want)
	c.Expect("pods", summary, want)
	for _, collection := range []string{"pods", "replicasets", "controllerrevisions"} {
		owners := strings.Fields(c.Get(collection, "{.items[*].metadata.ownerReferences[*].uid}"))
		if objects := strings.Fields(c.Get(collection, names)); len(owners) != len(objects) {
			c.T.Errorf("%v have only %d owners", objects, len(owners))
		}
	}
}

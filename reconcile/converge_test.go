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
	"k8s.io/apimachinery/pkg/types"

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
			l := newLab(t, sim.Config{LeaseDuration: 2 * time.Second, ElectionTimeout: 500 * time.Millisecond})
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			wishes := []*wish{
				{kind: "Deployment", collection: deployments, name: "web"},
				{kind: "Deployment", collection: deployments, name: "api"},
				{kind: "StatefulSet", collection: statefulSets, name: "db"},
				{kind: "DaemonSet", collection: daemonSets, name: "agent"},
			}
			for step := range 30 {
				switch w := wishes[random.IntN(len(wishes))]; step % 15 {
				case 7:
					l.must(l.KillManager(t.Context(), "all"))
					l.must(l.StartManager(t.Context(), "all"))
				case 12:
					l.loseQuorumDuring(w)
				default:
					l.edit(w, random)
				}
			}
			l.expectWishes(wishes)
		})
	}
}

// edit does not wait for the controllers, so the next step finds them at work.
func (l lab) edit(w *wish, random *rand.Rand) {
	policy := []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground}[random.IntN(2)]
	switch random.IntN(8) {
	case 0:
		w.image = ""
		l.insist(w.collection+"?fieldSelector=metadata.name="+w.name, policy)
		l.await(w.collection+"/"+w.name, "", gone)
	case 1:
		l.insist(pods+"?labelSelector=app="+w.name, policy)
	case 2:
		l.insist(replicaSets+"?labelSelector=app="+w.name, policy)
	default:
		w.replicas, w.image = random.IntN(5), fmt.Sprint("v", 1+random.IntN(3))
		simtest.WaitFor(l.t, nil, func(ctx context.Context) (any, error) { return nil, l.declare(ctx, w) })
	}
}

// insist deletes a collection, through whatever election is under way.
func (l lab) insist(path string, policy metav1.DeletionPropagation) {
	simtest.WaitFor(l.t, nil, func(ctx context.Context) (any, error) {
		return nil, l.client.RESTClient().Delete().RequestURI(path).Param("propagationPolicy", string(policy)).Do(ctx).Error()
	})
}

func (l lab) declare(ctx context.Context, w *wish) error {
	spec := fmt.Sprint("replicas: ", w.replicas)
	if w.kind == "DaemonSet" {
		w.replicas, spec = 3, ""
	}
	manifest := strings.Replace(workload(w.kind, w.name, spec), "image: v1", "image: "+w.image, 1)
	return l.client.RESTClient().Patch(types.ApplyYAMLPatchType).RequestURI(w.collection + "/" + w.name + "?fieldManager=test").
		Body(l.json(manifest)).Do(ctx).Error()
}

// loseQuorumDuring takes the leader and a follower away from a rollout, until the manager has given up its Lease.
func (l lab) loseQuorumDuring(w *wish) {
	w.replicas, w.image = 4, w.image+"x"
	simtest.WaitFor(l.t, nil, func(ctx context.Context) (any, error) { return nil, l.declare(ctx, w) })
	l.must(l.KillMember(l.t.Context(), "leader,follower"))
	simtest.WaitFor(l.t, 0, func(context.Context) (held int, _ error) {
		for _, manager := range l.Managers() {
			held += len(manager.Leases)
		}
		return held, nil
	})
	l.must(l.StartMember(l.t.Context(), "all"))
}

// expectWishes checks that there is a ready Pod for each that was declared, and nothing else.
func (l lab) expectWishes(wishes []*wish) {
	var want string
	for _, w := range wishes {
		if w.image != "" {
			want += strings.Repeat(w.name+":"+w.image+":true ", w.replicas)
			continue
		}
		for _, children := range []string{replicaSets, revisions} {
			l.await(children+"?labelSelector=app="+w.name, names, "")
		}
	}
	const summary = "{range .items[*]}{.metadata.labels.app}:{.spec.containers[0].image}:{.status.containerStatuses[0].ready} {end}"
	l.await(pods, summary, want)
	l.settle()
	l.expect(pods, summary, want)
	for _, collection := range []string{pods, replicaSets, revisions} {
		owners := strings.Fields(l.get(collection, "{.items[*].metadata.ownerReferences[*].uid}"))
		if objects := strings.Fields(l.get(collection, names)); len(owners) != len(objects) {
			l.t.Errorf("%v have only %d owners", objects, len(owners))
		}
	}
}

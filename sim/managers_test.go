package sim_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/managers"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const managerLease = "kube-controller-manager"

func withManagers(t *testing.T) *clustertest.Cluster {
	t.Parallel()
	return clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"deployment"}, LeaseDuration: 3 * time.Second})
}

func onManagers(t *testing.T, action func(context.Context, string) ([]string, error), who string) string {
	t.Helper()
	names, err := action(t.Context(), who)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(names, " ")
}

// awaitBelievers waits until the managers that believe they lead are in these states.
func awaitBelievers(t *testing.T, c *clustertest.Cluster, want ...string) {
	t.Helper()
	simtest.WaitFor(t, want, func(context.Context) (states []string, _ error) {
		for _, m := range c.Managers() {
			if slices.Contains(m.Leases, managerLease) {
				states = append(states, m.State)
			}
		}
		slices.Sort(states)
		return states, nil
	})
}

func TestTheStandbyTakesOver(t *testing.T) {
	c := withManagers(t)
	dead := onManagers(t, c.KillManager, "leader")
	c.Create(clustertest.Deployment("web", 1, ""))
	c.Await("replicasets", "{.items[*].spec.replicas}", "1")

	held, err := c.Client.CoordinationV1().Leases("kube-system").Get(t.Context(), managerLease, metav1.GetOptions{})
	c.Must(err)
	if *held.Spec.HolderIdentity == dead || *held.Spec.LeaseTransitions != 1 {
		t.Errorf("after the death of %s the Lease is %v", dead, held.Spec.String())
	}
	simtest.WaitFor(t, true, func(ctx context.Context) (bool, error) {
		events, err := c.Client.CoreV1().Events("kube-system").List(ctx, metav1.ListOptions{FieldSelector: "reason=LeaderElection"})
		return strings.Contains(events.String(), *held.Spec.HolderIdentity+" became leader"), err
	})
	if revived := onManagers(t, c.StartManager, "all"); revived != dead {
		t.Errorf("started %q, want %q", revived, dead)
	}
	if standby := onManagers(t, c.FreezeManager, "standby"); standby != dead {
		t.Errorf("the standby is %q, want %q", standby, dead)
	}
}

func TestAFrozenLeaderWakesAndIsRefused(t *testing.T) {
	c := withManagers(t)
	sleeper := onManagers(t, c.FreezeManager, "leader")
	awaitBelievers(t, c, "frozen", "running")
	c.Create(clustertest.Deployment("web", 1, ""))
	c.Expect("replicasets", "{.items[*].spec.replicas}", "1")

	onManagers(t, c.ResumeManager, sleeper)
	awaitBelievers(t, c, "running")
	if leader := onManagers(t, c.KillManager, "leader"); leader == sleeper {
		t.Errorf("%s took the Lease back", sleeper)
	}
	c.Await("replicasets", "{.items[*].spec.replicas}", "1")
}

func TestStoppedManagersDoNothingUntilStarted(t *testing.T) {
	c := withManagers(t)
	onManagers(t, c.KillManager, "all")
	awaitBelievers(t, c)
	c.Create(clustertest.Deployment("web", 1, ""))
	for who, want := range map[string]string{
		"leader": "no manager that is running is the leader", "all": "no manager is running",
		"manager-1": "manager-1 is dead", "boss": `there is no manager "boss"`,
	} {
		if _, err := c.FreezeManager(t.Context(), who); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("freezing %s: %v, want %q", who, err, want)
		}
	}
	if made := c.Get("replicasets", "{.items[*].metadata.name}"); made != "" {
		t.Errorf("dead managers made %s", made)
	}
	onManagers(t, c.StartManager, "all")
	c.Await("replicasets", "{.items[*].spec.replicas}", "1")
}

func TestContendReportsALostLease(t *testing.T) {
	c := withManagers(t)
	news := make(chan string, 100)
	ctx, stop := context.WithCancel(t.Context())
	election := loop.Election{Client: c.RESTConfig(), Lease: loop.Key{Namespace: "default", Name: "demo"}, Identity: "alice", Duration: time.Second}
	ended := make(chan error)
	go func() { ended <- managers.Contend(ctx, election, func(text string) { news <- text }) }()
	expect := func(want string) {
		t.Helper()
		if got := <-news; got != want {
			t.Errorf("alice %s the Lease, want %s", got, want)
		}
	}
	expect("contends for")
	expect("gained")
	fault := simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{Resource: "leases", Name: "demo"}, Status: 503})
	expect("lost")
	fault.Remove()
	expect("gained")
	stop()
	c.Must(<-ended)
}

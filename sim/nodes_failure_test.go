package sim_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// hastyNodes notices a dead node within a test's patience, and still not a live one on a busy machine.
var hastyNodes = sim.Config{NodeGracePeriod: 2 * time.Second, PodEvictionDelay: 500 * time.Millisecond}

const terminating = "{.items[?(@.metadata.deletionTimestamp)].spec.nodeName}"

func servingWeb(t *testing.T, config sim.Config) *clustertest.Cluster {
	t.Parallel()
	c := clustertest.New(t, config)
	c.Create(clustertest.Deployment("web", 3, ""), clustertest.Service("web"))
	awaitAnswers(t, c, "web", "node-1", "node-2", "node-3")
	return c
}

func TestADeadNodesPodsAreReplaced(t *testing.T) {
	for name, remedy := range map[string]func(*clustertest.Cluster){
		"it boots": func(c *clustertest.Cluster) {
			c.Must(c.StartNode("node-2"))
			c.Await("nodes/node-2", readyCondition+"{.spec.taints}", "True")
		},
		"it is deleted": func(c *clustertest.Cluster) { c.Delete("nodes/node-2") },
		"out of service": func(c *clustertest.Cluster) {
			c.Patch("nodes/node-2", "spec: {taints: [{key: node.kubernetes.io/out-of-service, effect: NoExecute}]}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := servingWeb(t, hastyNodes)
			c.Must(c.StopNode("node-2"))
			awaitAnswers(t, c, "web", "node-1", "node-3", "timed out: node-2 is stopped")
			c.Await("nodes/node-2", readyCondition+" {.spec.taints[*].effect}", "Unknown NoSchedule NoExecute")
			c.Await("pods", terminating, "node-2")
			c.Await("deployments/web", "{.status.readyReplicas}", "3")
			awaitAnswers(t, c, "web", "node-1", "node-1", "node-3")
			remedy(c)
			c.Await("pods", terminating, "")
		})
	}
}

func TestNothingIsEvictedWhileNoNodeIsReady(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: 2, NodeGracePeriod: 2 * time.Second, PodEvictionDelay: 3 * time.Second})
	c.Create(placed("web", ""))
	c.Await("pods/web", readyCondition, "True")
	c.Must(c.StopNode("node-1"))
	c.Must(c.StopNode("node-2"))
	c.Await("nodes", "{.items[*].spec.taints[*].effect}", "NoSchedule NoSchedule")
	c.Expect("pods/web", readyCondition+"{.metadata.deletionTimestamp}", "False")
	c.Must(c.StartNode("node-2"))
	c.Await("pods", terminating, "node-1")
}

func TestTolerationsDecideEviction(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: 1, Controllers: []string{"taint-eviction"}})
	tolerant := func(name, limit string) string {
		return clustertest.Pod(name, "", "nodeName: node-1, tolerations: [{key: leak, operator: Exists, effect: NoExecute, "+limit+"}]", "")
	}
	c.Create(placed("intolerant", ""), tolerant("brief", "tolerationSeconds: 1"), tolerant("long", "tolerationSeconds: 300"), tolerant("ever", ""))
	c.Patch("nodes/node-1", "spec: {taints: [{key: leak, effect: NoExecute}]}")
	c.Await("pods", itemNames, "ever long")
	c.Expect("pods", terminating, "")
}

func TestNodesOutliveQuorum(t *testing.T) {
	// With the long Lease the same controllers see the outage through. With the short one they start afresh.
	for name, lease := range map[string]time.Duration{"long Lease": time.Minute, "short Lease": 3 * time.Second} {
		t.Run(name, func(t *testing.T) {
			config := hastyNodes
			config.Members, config.LeaseDuration, config.ElectionTimeout = 3, lease, 500*time.Millisecond
			c := servingWeb(t, config)
			before := c.Get("pods", itemNames)
			killed, err := c.KillMember(t.Context(), "follower,follower")
			c.Must(err)

			// The third restart comes after 3 s of back-off, which is longer than a node may be silent.
			pod := c.Nodes()[0].Pods[0].Name
			for restarts := 1; restarts <= 3; restarts++ {
				c.Must(c.CrashContainer("default", pod, ""))
				simtest.WaitFor(t, restarts, func(context.Context) (int, error) { return c.Nodes()[0].Pods[0].Restarts, nil })
			}
			awaitAnswers(t, c, "web", "node-1", "node-2", "node-3")

			_, err = c.StartMember(t.Context(), strings.Join(killed, ","))
			c.Must(err)
			c.Await("pods/"+pod, "{..restartCount}", "3")
			awaitHeartbeats(t, c, 3*5)
			c.Expect("pods", itemNames+terminating, before)
			if reasons := c.Get("events", "{.items[*].reason}"); strings.Contains(reasons, "NodeNotReady") {
				t.Errorf("a healthy node was declared not ready: %s", reasons)
			}
		})
	}
}

// awaitHeartbeats lets time pass until the nodes have renewed their Leases n more times.
func awaitHeartbeats(t *testing.T, c *clustertest.Cluster, n int) {
	t.Helper()
	since := time.Now()
	simtest.WaitFor(t, true, func(context.Context) (bool, error) {
		renewals := c.Requests(sim.Match{Verb: "patch", Resource: "leases"})
		return len(slices.DeleteFunc(renewals, func(r sim.Request) bool { return r.Time.Before(since) || r.Code != 200 })) >= n, nil
	})
}

func TestASettledClusterOnlyRenewsLeases(t *testing.T) {
	c := servingWeb(t, hastyNodes)
	c.Create(
		clustertest.Pod("huge", "", "", "resources: {requests: {cpu: 100}}"),
		clustertest.Object("v1", "ResourceQuota", "limit", "spec: {hard: {pods: 10, count/deployments.apps: 5}}"),
		clustertest.Object("policy/v1", "PodDisruptionBudget", "web", "spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}"),
		clustertest.Object("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"))
	c.Expect("persistentvolumeclaims/data", "{.status.phase}", "Bound")
	since := time.Now()
	awaitHeartbeats(t, c, 3*5)
	for _, r := range c.Requests(sim.Match{}) {
		if r.Time.After(since) && r.Resource != "leases" {
			t.Errorf("a settled cluster asked: %s", r)
		}
	}
}

// Deleting a Pod takes two writes. This puts in etcd what an outage between them leaves.
func TestAHalfDeletedPodIsRemoved(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: 1})
	etcd, err := clientv3.New(clientv3.Config{Endpoints: c.EtcdEndpoints(), Logger: zap.NewNop()})
	c.Must(err)
	defer etcd.Close()
	for name, state := range map[string][2]string{"unscheduled": {"", "Pending"}, "running": {"node-1", "Running"}, "ended": {"node-1", "Succeeded"}} {
		_, err := etcd.Put(t.Context(), "/registry/pods/default/"+name, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod",
			"metadata": {"namespace": "default", "name": %[1]q, "uid": %[1]q, "deletionTimestamp": "2020-01-01T00:00:00Z", "deletionGracePeriodSeconds": 0},
			"spec": {"nodeName": %[2]q, "containers": [{"name": "main", "image": "app:1"}]}, "status": {"phase": %[3]q}}`, name, state[0], state[1]))
		c.Must(err)
	}
	c.Await("pods", "{.items[*].metadata.name}", "")
}

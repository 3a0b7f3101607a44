package sim_test

import (
	"bufio"
	"context"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	readyCondition = `{.status.conditions[?(@.type=="Ready")].status}`
	itemNames      = "{.items[*].metadata.name}"
)

// bareNode is a cluster of one node and no controllers, for Pods that name their node.
func bareNode(t *testing.T) *clustertest.Cluster {
	t.Parallel()
	return clustertest.New(t, sim.Config{Nodes: 1, Controllers: []string{}})
}

func placed(name, annotations string) string {
	return clustertest.Pod(name, "annotations: {"+annotations+"}", "nodeName: node-1", "")
}

func TestAPodRunsCrashesAndGoes(t *testing.T) {
	c := bareNode(t)
	c.Create(placed("web", "minikube-api/stop-delay: forever"))
	c.Await("pods/web", "{.status.phase} {.status.podIP} {.status.hostIP} "+readyCondition, "Running 10.244.1.2 172.18.0.2 True")

	c.Must(c.CrashContainer("default", "web", ""))
	c.Await("pods/web", "{..restartCount} {..lastState.terminated.exitCode} "+readyCondition, "1 137 True")

	c.Delete("pods/web")
	c.Expect("pods/web", "{.status.phase}", "Running")
	if got := c.Nodes()[0].Pods[0].Status; got != "Terminating" {
		t.Errorf("the node has the Pod as %s", got)
	}
	c.Patch("pods/web", "metadata: {annotations: {minikube-api/stop-delay: 0s}}")
	c.Await("pods", itemNames, "")
	c.Await("events", "{range .items[*]}{.reason}:{.count} {end}", "Started:2 Killing:1")
}

func TestARebootRestartsContainers(t *testing.T) {
	c := bareNode(t)
	c.Create(placed("web", ""))
	c.Await("pods/web", readyCondition, "True")
	c.Must(c.StopNode("node-1"))
	c.Create(placed("late", ""))
	c.Expect("pods", "{.items[*].status.phase}", "Pending Running")
	if pods := c.Nodes()[0].Pods; len(pods) > 0 {
		t.Errorf("a stopped node runs %v", pods)
	}
	c.Must(c.StartNode("node-1"))
	c.Await("pods", "{.items[*].status.phase} {..restartCount}", "Running Running 0 1")
}

func TestPodLogs(t *testing.T) {
	c := bareNode(t)
	c.Create(placed("web", ""), placed("slow", "minikube-api/start-delay: forever"))
	c.Expect("pods", "{.items[*].status.phase}", "Pending Running")
	pods := c.Client.CoreV1().Pods("default")

	stream, err := pods.GetLogs("web", &corev1.PodLogOptions{Follow: true}).Stream(t.Context())
	c.Must(err)
	defer stream.Close()
	var followed []string
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if followed = append(followed, lines.Text()); lines.Text() == "ready" {
			c.Must(c.CrashContainer("default", "web", "main"))
		}
	}
	if want := []string{"started app:1 (simulated: nothing is executed)", "ready", "exited with code 137"}; !slices.Equal(followed, want) {
		t.Errorf("followed %q, want %q", followed, want)
	}

	for _, test := range []struct {
		pod     string
		options corev1.PodLogOptions
		want    string
	}{
		{"web", corev1.PodLogOptions{TailLines: new(int64(1))}, "ready\n"},
		{"web", corev1.PodLogOptions{TailLines: new(int64(1)), Previous: true}, "exited with code 137\n"},
		{"web", corev1.PodLogOptions{LimitBytes: new(int64(7))}, "started"},
		{"slow", corev1.PodLogOptions{}, `container "main" in pod "slow" is waiting to start: ContainerCreating`},
		{"slow", corev1.PodLogOptions{Previous: true}, `previous terminated container "main" in pod "slow" not found`},
	} {
		result := pods.GetLogs(test.pod, &test.options).Do(t.Context())
		got, err := result.Raw()
		if err != nil {
			got = []byte(result.Error().Error())
		}
		if string(got) != test.want {
			t.Errorf("%s %+v: %q, want %q", test.pod, test.options, got, test.want)
		}
	}
}

func TestNodeMistakesAreExplained(t *testing.T) {
	c := bareNode(t)
	c.Create(placed("slow", "minikube-api/start-delay: forever"), clustertest.Service("web"))
	c.Expect("pods/slow", "{.status.phase}", "Pending")
	request := func(service string, count int) error { _, err := c.Request("default", service, count); return err }
	_, noManager := c.KillManager(t.Context(), "leader")
	for want, err := range map[string]error{
		"node-1 to node-1":             c.StopNode("node-2"),
		"already running":              c.StartNode("node-1"),
		`no node is running a Pod "x"`: c.CrashContainer("default", "x", ""),
		"container x is not valid":     c.CrashContainer("default", "slow", "x"),
		"is not running":               c.CrashContainer("default", "slow", ""),
		"no such host":                 request("web.shop", 1),
		"has no port 81":               request("web:81", 1),
		"from 1 to 10000":              request("web", 10_001),
		"runs no controllers":          noManager,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// awaitAnswers waits until one request for each of the wanted outcomes gets just those: a node, or an error.
func awaitAnswers(t *testing.T, c *clustertest.Cluster, service string, want ...string) {
	t.Helper()
	simtest.WaitFor(t, want, func(context.Context) (got []string, _ error) {
		replies, err := c.Request("default", service, len(want))
		for _, reply := range replies {
			if reply.Error != "" {
				reply.Node = reply.Error
			}
			got = append(got, reply.Node)
		}
		slices.Sort(got)
		return got, err
	})
}

func TestRequestsByName(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Controllers: []string{"endpointslice"}})
	c.Create(clustertest.Service("db"))
	awaitAnswers(t, c, "db", "connection refused: the Service has no ready endpoint")
	c.Create(
		clustertest.Pod("db-0", "labels: {app: db}", "nodeName: node-1, hostname: db-0, subdomain: db", ""),
		clustertest.Pod("db-1", "labels: {app: db}", "nodeName: node-2, hostname: db-1, subdomain: db", ""))
	for _, name := range []string{"db", "db:80", "db.default", "DB.default.svc", "http://db.default.svc.cluster.local.:80/path"} {
		awaitAnswers(t, c, name, "node-1", "node-1", "node-2", "node-2")
	}
	awaitAnswers(t, c, "db-1.db", "node-2", "node-2")
}

func TestARolloutLosesNoRequest(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{})
	// The sleep outlasts the time that a busy machine needs to update the routes, as it should in production.
	app := strings.Replace(clustertest.Deployment("web", 3, ""), "name: main,", "name: main, lifecycle: {preStop: {sleep: {seconds: 20}}},", 1)
	c.Create(app, clustertest.Service("web"))
	awaitAnswers(t, c, "web", "node-1", "node-2", "node-3")
	c.Create(strings.Replace(app, "app:1", "app:2", 1))
	simtest.WaitFor(t, map[string]int{"app:2": 12}, func(context.Context) (map[string]int, error) {
		replies, err := c.Request("default", "web", 12)
		images := map[string]int{}
		for _, reply := range replies {
			if images[reply.Image]++; reply.Error != "" {
				t.Fatalf("a request was lost: %+v", reply)
			}
		}
		return images, err
	})
}

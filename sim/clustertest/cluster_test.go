package clustertest_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/sim/clustertest"
)

const (
	testdata = "../simtest/testdata/"
	note     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: note}}"
	// copyVariable is set in a copy of the test binary, where a test does what should fail it.
	copyVariable = "CLUSTERTEST_COPY"
)

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func copyOf(t *testing.T, env ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	command.Env = append(append(os.Environ(), copyVariable+"=1"), env...)
	return command
}

// wantFailure runs a body in a copy of the test, which must fail with each phrase.
func wantFailure(t *testing.T, body func(), phrases ...string) {
	t.Helper()
	if os.Getenv(copyVariable) != "" {
		body()
		return
	}
	output, err := copyOf(t).CombinedOutput()
	if err == nil {
		t.Errorf("the test passed:\n%s", output)
	}
	wantPhrases(t, string(output), phrases...)
}

func TestEachClusterIsItsOwn(t *testing.T) {
	t.Parallel()
	for range 2 {
		cluster := clustertest.New(t, "--members=1")
		if got := fmt.Sprint(cluster.Apply(t, note), cluster.Apply(t, note)); got != "[created] [unchanged]" {
			t.Errorf("two applies give %s", got)
		}
	}
}

func TestRulesAndTheClockGovernPods(t *testing.T) {
	t.Parallel()
	cluster := clustertest.New(t)
	cluster.AddPodRule(t, clustertest.PodRule{Image: "nginx*", Settings: map[string]string{"ready-delay": "1h"}})
	cluster.Load(t, testdata+"web.yaml")
	ready := func(context.Context) (string, error) {
		return cluster.Run(t, "kubectl", "get", "deployment/web", "-o", "jsonpath={.status.readyReplicas}/{.status.replicas}"), nil
	}
	cluster.Settle(t)
	clustertest.WaitFor(t, "/3", ready)
	cluster.AdvanceClock(t, time.Hour)
	clustertest.WaitFor(t, "3/3", ready)
}

func TestAFaultStrikesAndIsOnRecord(t *testing.T) {
	t.Parallel()
	cluster := clustertest.New(t, "--members=1")
	match := clustertest.Match{Verb: "create", Resource: "configmaps", User: "admin"}
	fault := cluster.Inject(t, clustertest.Fault{Match: match, Delay: time.Millisecond})
	cluster.Run(t, "kubectl", "create", "configmap", "struck")
	fault.Remove(t)
	cluster.Run(t, "kubectl", "create", "configmap", "spared")
	requests := cluster.Requests(t, match)
	if fault.Fired(t) != 1 || len(requests) != 2 || !requests[0].Faulted || requests[1].Faulted || requests[0].Name != "struck" {
		t.Errorf("the fault fired %d times, in %+v", fault.Fired(t), requests)
	}
}

func TestWebhooksArePointedAtTheTest(t *testing.T) {
	t.Parallel()
	cluster := clustertest.New(t, "--members=1")
	server := cluster.LoadWebhooks(t, testdata+"config/webhook")
	got := cluster.Run(t, "kubectl", "get", "validatingwebhookconfiguration/gadgets", "-o", "jsonpath={.webhooks[0].clientConfig.url}")
	if want := fmt.Sprintf("https://%s:%d/validate", server.Host, server.Port); got != want {
		t.Errorf("the webhook is at %s, want %s", got, want)
	}
}

func TestFailuresAreExplained(t *testing.T) {
	t.Parallel()
	t.Run("a refused write", func(t *testing.T) {
		wantFailure(t, func() {
			clustertest.New(t, "--members=1").Apply(t, strings.Replace(note, "note", "Not_A_Name", 1))
		}, "Refused writes:", "422", "MINIKUBE_API_INSPECT")
	})
	t.Run("an idle fault", func(t *testing.T) {
		wantFailure(t, func() {
			clustertest.New(t, "--members=1").Inject(t, clustertest.Fault{Match: clustertest.Match{Resource: "widgets"}, Status: 500})
		}, "never fired", "resource=widgets")
	})
	t.Run("a missing permission", func(t *testing.T) {
		wantFailure(t, func() {
			cluster := clustertest.New(t, "--members=1")
			cluster.Run(t, "kubectl", "--kubeconfig", cluster.Operator(t, testdata+"config/rbac"), "get", "secrets")
		}, "controller-manager", "list", "secrets")
	})
	t.Run("a bad flag", func(t *testing.T) {
		wantFailure(t, func() { clustertest.New(t, "--members=2") }, "starting a cluster", "members")
	})
	t.Run("no program", func(t *testing.T) {
		wantFailure(t, func() {
			os.Setenv("MINIKUBE_API_PROGRAM", "./absent")
			clustertest.New(t)
		}, "MINIKUBE_API_PROGRAM", "absent")
	})
}

func TestTheClusterDiesWithAKilledTest(t *testing.T) {
	t.Parallel()
	if os.Getenv(copyVariable) != "" {
		fmt.Println(clustertest.New(t, "--members=1").Run(t, "kubectl", "config", "view", "-o", "jsonpath={.clusters[0].cluster.server}"))
		time.Sleep(time.Hour)
	}
	victim := copyOf(t)
	output, err := victim.StdoutPipe()
	if err := errors.Join(err, victim.Start()); err != nil {
		t.Fatal(err)
	}
	server, _ := bufio.NewReader(output).ReadString('\n')
	listening := func(context.Context) (bool, error) {
		connection, err := net.Dial("tcp", strings.TrimSpace(strings.TrimPrefix(server, "https://")))
		return err == nil && connection.Close() == nil, nil
	}
	clustertest.WaitFor(t, true, listening)
	_, _ = victim.Process.Kill(), victim.Wait()
	clustertest.WaitFor(t, false, listening)
}

func TestExploreFindsAControllerThatCannotRestart(t *testing.T) {
	t.Parallel()
	wantFailure(t, func() {
		clustertest.Explore(t, clustertest.Exploration{
			Workload: "testdata/workload.md",
			Flags:    []string{"--faults=crash"},
			Controller: func(context.Context, string) error {
				if err := exec.Command("kubectl", "create", "configmap", "once").Run(); err != nil {
					return err
				}
				time.Sleep(time.Hour)
				return nil
			},
		})
	}, "the controller exits", "--replay")
}

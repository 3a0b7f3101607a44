package simtest_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestTheReportLeadsWithTheCauseAndFoldsRepeats(t *testing.T) {
	const gadget = "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: %s}, spec: {size: %d}}"
	rehearse(t, func(t testing.TB) {
		cluster := simtest.New(t, sim.Config{Members: 1, Nodes: sim.None})
		simtest.Load(t, cluster, "testdata/config/crd/bases", "testdata/web.yaml")
		simtest.Apply(t, cluster, fmt.Sprintf(gadget, "idle", 1))
		for _, name := range []string{"a", "a", "b"} {
			_, _ = cluster.Apply(t.Context(), fmt.Sprintf(gadget, name, 0))
		}
		secrets := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().Secrets("default")
		for range 60 {
			_, _ = secrets.Get(t.Context(), "awaited", metav1.GetOptions{})
		}
		simtest.Settle(t, cluster)
		t.Fatal("on purpose")
	},
		`report: Refused writes: admin create gadgets default/b: 422 Gadget.example.com "b" is invalid: spec.size: Invalid value: 0`,
		"(3× for 2 objects) Not ready: Gadget default/idle: nothing has written its status Deployment default/web: 0 of 3 ready",
		"PodScheduled=False, Unschedulable", "(3× for 3 objects)", "admin get secrets default/awaited: 404 (60×)")
}

func TestTheClusterOfAFailedTestCanBeInspected(t *testing.T) {
	t.Setenv("MINIKUBE_API_INSPECT", "600")
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	stderr := os.Stderr
	defer func() { os.Stderr = stderr; _, _ = reader.Close(), writer.Close() }()
	os.Stderr = writer

	failed, ended := &rehearsal{TB: t, failed: true}, make(chan struct{})
	simtest.New(failed, onlyAPI)
	go func() {
		defer close(ended)
		failed.cleanups[0]()
	}()
	lines := bufio.NewScanner(reader)
	for lines.Scan() && !strings.Contains(lines.Text(), "KUBECONFIG=") {
	}
	config, err := clientcmd.BuildConfigFromFlags("", strings.Split(lines.Text(), "'")[1])
	if err == nil {
		_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Namespaces().Get(t.Context(), "default", metav1.GetOptions{})
	}
	self, _ := os.FindProcess(os.Getpid())
	if err := errors.Join(err, self.Signal(os.Interrupt)); err != nil {
		t.Fatal(err)
	}
	<-ended
}

func TestABubbleIsRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, err := sim.Start(t.Context(), onlyAPI); err == nil || !strings.Contains(err.Error(), "cannot run under testing/synctest") {
			t.Errorf("the error is %v", err)
		}
	})
}

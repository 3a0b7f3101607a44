package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func (s *session) members() (status etcd.Status) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.expect("member list -o json", 0)), &status); err != nil {
		s.t.Fatal(err)
	}
	return status
}

// processState returns the first letter of what ps says: T for stopped, or Z for ended, reaped or not.
func processState(pid int) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
		return (strings.TrimSpace(string(state)) + "Z")[:1], nil
	}
}

func TestMembersAsProcesses(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	up, _ := s.up("--isolation", "process", "--nodes", "0", "--controllers", "none")
	first := s.members().Members
	s.expect("member list", 0, "PID", fmt.Sprint(first[0].PID))

	s.expect("member kill etcd-1", 0, "etcd-1 killed")
	simtest.WaitFor(t, "Z", processState(first[0].PID))
	s.expect("member pause etcd-2", 0, "etcd-2 paused")
	simtest.WaitFor(t, "T", processState(first[1].PID))
	if victim, err := os.FindProcess(first[2].PID); err != nil || victim.Kill() != nil {
		t.Fatalf("process %d cannot be killed", first[2].PID)
	}
	simtest.WaitFor(t, "its process ended: signal: killed", func(context.Context) (string, error) { return s.members().Members[2].Reason, nil })
	s.expect("member start all", 0, "etcd-1 started", "etcd-3 started")

	// The paused child cannot notice that its parent has gone, and must go all the same.
	last := s.members().Members
	_ = up.Process.Kill()
	for _, m := range last {
		simtest.WaitFor(t, "Z", processState(m.PID))
	}
}

func TestSIGKILLUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	for _, isolation := range []string{"goroutine", "process"} {
		s := newSession(t)
		flags := []string{"--data-dir", "data", "--isolation", isolation, "--nodes", "0", "--controllers", "none"}
		up, greeting := s.up(flags...)
		config, err := clientcmd.BuildConfigFromFlags("", exported(greeting, "KUBECONFIG"))
		if err != nil {
			t.Fatal(err)
		}
		config.QPS = -1
		objects := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default")

		var count atomic.Int64
		var writers sync.WaitGroup
		acknowledged := make([][]string, 4)
		for i := range acknowledged {
			writers.Go(func() {
				for {
					made, err := objects.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "load-"}}, metav1.CreateOptions{})
					if _, gone := errors.AsType[net.Error](err); gone {
						return
					} else if err == nil {
						acknowledged[i] = append(acknowledged[i], made.Name+"@"+made.ResourceVersion+" ")
						if count.Add(1) == 100 {
							_ = up.Process.Kill()
						}
					}
				}
			})
		}
		if writers.Wait(); count.Load() < 100 {
			t.Fatalf("the program went away after %d writes", count.Load())
		}
		_ = up.Wait()

		s.up(flags...)
		s.expect(`kubectl get configmaps -o go-template={{range.items}}{{.metadata.name}}@{{.metadata.resourceVersion}}{{"\x20"}}{{end}}`, 0, slices.Concat(acknowledged...)...)
	}
}

func TestTwoProgramsShareAnEtcd(t *testing.T) {
	t.Parallel()
	first, second := newSession(t), newSession(t)
	_, greeting := first.up("--nodes", "0", "--controllers", "none")
	second.up("--etcd-servers", exported(greeting, "ETCDCTL_ENDPOINTS"), "--nodes", "0", "--controllers", "none")
	second.expect("member list", 1, "an existing etcd")
	first.expect("kubectl create configmap one", 0)
	first.expect("member kill follower", 0)
	second.expect("kubectl get configmap one", 0)
	second.expect("kubectl create configmap two", 0)
	first.expect("kubectl get configmap two", 0)
}

func TestRestoreOverwritesNothing(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	const small = "exec --members 1 --nodes 0 --controllers none "
	s.save("backup.sh", "kubectl create configmap note && etcdctl snapshot save backup.db")
	s.expect(small+"sh backup.sh", 0)
	s.save("damaged.db", strings.Repeat("not a snapshot ", 1000))
	s.expect(small+"--data-dir data --restore damaged.db true", 1, "damaged.db: it is damaged")
	s.expect(small+"--data-dir data --restore backup.db kubectl label configmap note since=restore", 0)
	s.expect(small+"--data-dir data --restore backup.db true", 1, "already holds a cluster")
	s.expect(small+"--data-dir data kubectl get configmaps --show-labels", 0, "since=restore")
}

func TestADamagedMemberIsNamedAtTheStart(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	const small = "exec --nodes 0 --controllers none --data-dir data "
	s.expect(small+"kubectl create configmap note", 0)
	s.save("data/etcd-2/member/snap/db", "not a database")
	s.expect(small+"kubectl get configmap note", 0, "warning: etcd-2 is down: ", "data/etcd-2/member/snap/db is damaged")
}

package simtest_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// rehearsal is a test that may fail without failing the real one.
type rehearsal struct {
	testing.TB
	log      strings.Builder
	failed   bool
	cleanups []func()
}

func (r *rehearsal) Failed() bool      { return r.failed }
func (r *rehearsal) Cleanup(f func())  { r.cleanups = append(r.cleanups, f) }
func (r *rehearsal) Log(args ...any)   { fmt.Fprintln(&r.log, args...) }
func (r *rehearsal) Fatal(args ...any) { r.Fatalf("%s", fmt.Sprint(args...)) }

func (r *rehearsal) Errorf(format string, args ...any) {
	r.failed = true
	r.Log(fmt.Sprintf(format, args...))
}

func (r *rehearsal) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

// rehearse runs a test, and checks that it fails with each of the phrases in its log, or passes in silence.
func rehearse(t *testing.T, test func(testing.TB), phrases ...string) {
	t.Helper()
	t.Parallel()
	r, done := &rehearsal{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	// go-cmp varies its spaces on purpose.
	log := strings.Join(strings.Fields(r.log.String()), " ")
	if fails := len(phrases) > 0; r.failed != fails || !fails && log != "" {
		t.Fatalf("the test failed: %v, want %v; its log:\n%s", r.failed, fails, &r.log)
	}
	for _, phrase := range phrases {
		if !strings.Contains(log, phrase) {
			t.Errorf("the log lacks %q:\n%s", phrase, &r.log)
		}
	}
}

func TestAPassingTestIsSilentAndItsWorkloadsAreReady(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		cluster := simtest.New(t, sim.Config{})
		simtest.Load(t, cluster, "testdata/web.yaml")
		simtest.Settle(t, cluster)
		web, err := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).AppsV1().Deployments("default").Get(t.Context(), "web", metav1.GetOptions{})
		if err != nil || web.Status.ReadyReplicas != 3 {
			t.Fatalf("after settling the status is %+v, and the error %v", web.Status, err)
		}
	})
}

func TestAFailureLogsRequestsAndEventsEvenWithoutQuorum(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		cluster := simtest.New(t, sim.Config{})
		simtest.Load(t, cluster, "testdata/web.yaml")
		simtest.Settle(t, cluster)
		if _, err := cluster.KillMember(t.Context(), "all"); err != nil {
			t.Fatal(err)
		}
		t.Fatal("on purpose")
	}, "admin create deployments default/web: 201", "ScalingReplicaSet Deployment default/web", "etcd has no quorum")
}

func TestSettleShowsWhatIsUnfinished(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		cluster := simtest.New(t, sim.Config{Members: 1})
		fault := simtest.Inject(t, cluster, sim.Fault{Match: sim.Match{Verb: "create", Resource: "pods"}, Delay: time.Hour})
		simtest.Load(t, cluster, "testdata/web.yaml")
		simtest.WaitFor(t, true, func(context.Context) (bool, error) { return fault.Fired() > 0, nil })
		simtest.Settle(simtest.Within(t, 200*time.Millisecond), cluster)
	}, "(-want +got)", "have not settled", `"Deployment default/web"`, "Ready: 3")
}

func TestWaitForShowsTheLastState(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		simtest.WaitFor(simtest.Within(t, 20*time.Millisecond), []string{"a", "b"}, func(ctx context.Context) ([]string, error) {
			return []string{"a", "c"}, ctx.Err()
		})
	}, "after 20ms", `- "b"`, `+ "c"`)
}

func TestWaitForShowsTheLastError(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		simtest.WaitFor(simtest.Within(t, 20*time.Millisecond), 0, func(context.Context) (int, error) { return 0, errors.New("no such luck") })
	}, "no such luck")
}

func TestAFaultThatNeverFiresFailsTheTest(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		simtest.Inject(t, simtest.New(t, sim.Config{Members: 1}), sim.Fault{Match: sim.Match{Resource: "configmap"}, Status: 500})
	}, "never fired", "resource=configmap")
}

func TestAMissingFileFailsTheTest(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		simtest.Load(t, simtest.New(t, sim.Config{Members: 1}), "testdata/absent")
	}, "testdata/absent: no such file")
}

// faultyHandler panics when it is told of a record, and so inside whichever part was narrating.
type faultyHandler struct {
	slog.Handler
	message string
	once    *sync.Once
}

func (h faultyHandler) Enabled(context.Context, slog.Level) bool { return true }
func (h faultyHandler) WithAttrs([]slog.Attr) slog.Handler       { return h }

func (h faultyHandler) Handle(_ context.Context, record slog.Record) error {
	if record.Message == h.message {
		h.once.Do(func() { panic("out of ink") })
	}
	return nil
}

func TestAPanicInTheClusterFailsTheTestWithItsStack(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		logger := slog.New(faultyHandler{slog.DiscardHandler, "request", new(sync.Once)})
		cluster := simtest.New(t, sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{}, Logger: logger})
		_, _ = kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{})
	}, "recovered from a panic in GET /api/v1/namespaces/default/pods: out of ink", "simtest_test.faultyHandler.Handle")
}

package sim_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"log"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// The tests in this file look at the whole process, so they do not run in parallel.

var (
	atOnce = flag.Int("at-once", 50, "how many clusters TestManyClustersAtOnce runs")
	inARow = flag.Int("in-a-row", 10, "how many clusters TestManyClustersInARow runs")
)

const webDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
`

// closeWhileBusy closes a cluster whose controllers are at work, and whose clients are stuck in every way.
func closeWhileBusy(t *testing.T) {
	cluster := simtest.New(t, sim.Config{APIServers: 2})
	simtest.Apply(t, cluster, gadgetCRD+"---"+webDeployment)
	noError(t, cluster.Settle(t.Context()))
	noError(t, cluster.KillAPIServer("apiserver-1"))
	_, err := cluster.KillMember(t.Context(), "follower")
	noError(t, err)
	simtest.Apply(t, cluster, strings.Replace(webDeployment, "nginx", "caddy", 1))

	client := configMapsAt(cluster.RESTConfig())
	watcher, err := client.Watch(t.Context(), metav1.ListOptions{})
	noError(t, err)
	defer watcher.Stop()
	simtest.Inject(t, cluster, sim.Fault{Watch: sim.HoldWatch})
	delay := simtest.Inject(t, cluster, sim.Fault{Match: sim.Match{Name: "late"}, Delay: time.Hour})
	created := make(chan error)
	go func() { created <- createNote(t, client, "late") }()
	simtest.WaitFor(t, 1, func(context.Context) (int, error) { return delay.Fired(), nil })
	noError(t, cluster.Close())
	if <-created == nil {
		t.Error("a request was answered after the cluster closed")
	}
}

func descriptors(context.Context) (int, error) {
	open, err := os.ReadDir("/dev/fd")
	return len(open), err
}

func startWriteStop(t *testing.T, config sim.Config) {
	cluster, err := sim.Start(t.Context(), config)
	noError(t, err)
	noError(t, errors.Join(createNote(t, configMapsAt(cluster.RESTConfig()), "note"), cluster.Close()))
}

// expectNoTrace checks, at the end of the test, that it has left no goroutine, descriptor or file.
func expectNoTrace(t *testing.T) {
	// The first cluster starts what a process keeps for good, such as its poller of the network.
	startWriteStop(t, sim.Config{})
	folder, goroutines := t.TempDir(), goleak.IgnoreCurrent()
	t.Setenv("TMPDIR", folder)
	before, err := descriptors(t.Context())
	noError(t, err)
	t.Cleanup(func() {
		if files, err := os.ReadDir(folder); err != nil || len(files) > 0 {
			t.Errorf("files are left: %v, %v", files, err)
		}
		// The test's own clients take a moment to notice that their connections have closed.
		simtest.WaitFor(t, nil, func(context.Context) (any, error) { return nil, goleak.Find(goroutines) })
		simtest.WaitFor(t, 0, func(ctx context.Context) (int, error) {
			after, err := descriptors(ctx)
			return max(0, after-before), err
		})
	})
}

func TestCloseLeavesNothing(t *testing.T) {
	expectNoTrace(t)
	closeWhileBusy(t)
}

func TestManyClustersAtOnce(t *testing.T) {
	expectNoTrace(t)
	clusters, problems := make([]*sim.Cluster, *atOnce), make([]error, *atOnce)
	each := func(do func(int) error) error {
		var all sync.WaitGroup
		for i := range clusters {
			all.Go(func() { problems[i] = do(i) })
		}
		all.Wait()
		return errors.Join(problems...)
	}
	defer func() {
		noError(t, each(func(i int) error {
			if clusters[i] == nil {
				return nil
			}
			return clusters[i].Close()
		}))
	}()
	noError(t, each(func(i int) (err error) {
		clusters[i], err = sim.Start(t.Context(), sim.Config{})
		return err
	}))
	// They all use one name, which would collide if they shared anything.
	noError(t, each(func(i int) error { return createNote(t, configMapsAt(clusters[i].RESTConfig()), "note") }))
}

func TestManyClustersInARow(t *testing.T) {
	const allowance, noise = 4 << 10, 768 << 10 // bytes of heap for each cluster, and for the run
	expectNoTrace(t)
	heapAfter := func(clusters int) int {
		for range clusters {
			startWriteStop(t, sim.Config{})
		}
		if clusters > 0 {
			// Each of etcd's global metrics holds the member that set it last. This makes that one member, not up to three.
			startWriteStop(t, bareConfig)
		}
		// client-go lets go of a transport in a cleanup, and pools keep their contents for two collections.
		for range 4 {
			runtime.GC()
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return int(memory.HeapAlloc)
	}
	before := heapAfter(3)
	heapAfter(*inARow)
	// The test's own closed connections stay in memory for a while.
	simtest.WaitFor(simtest.Within(t, 2*time.Minute), 0, func(context.Context) (int, error) { return max(0, heapAfter(0)-before-allowance**inARow-noise), nil })
	t.Logf("the heap grew by %d bytes for each of %d clusters", (heapAfter(0)-before) / *inARow, *inARow)
}

// globals are the settings of a process that a host may rely on.
func globals() map[string]any {
	logFlags := flag.NewFlagSet("", flag.ContinueOnError)
	klog.InitFlags(logFlags)
	settings := map[string]any{}
	logFlags.VisitAll(func(f *flag.Flag) { settings["klog "+f.Name] = f.Value.String() })
	flag.VisitAll(func(f *flag.Flag) { settings["flag "+f.Name] = f.Value.String() })
	collector := debug.SetGCPercent(100)
	debug.SetGCPercent(collector)
	folder, _ := os.Getwd()
	maps.Copy(settings, map[string]any{
		"environment": os.Environ(), "folder": folder, "collector": collector, "processors": runtime.GOMAXPROCS(0),
		"log": log.Writer(), "slog": slog.Default(), "klog": klog.Background().GetSink(),
		"transport": http.DefaultTransport, "registerer": prometheus.DefaultRegisterer,
	})
	return settings
}

func TestTheHostIsLeftAlone(t *testing.T) {
	if os.Getenv("SIM_TEST_HOST") == "" {
		// Only from outside can one see everything that a process prints, and what its first cluster changes.
		host := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		host.Env = append(os.Environ(), "SIM_TEST_HOST=1")
		if output, err := host.CombinedOutput(); err != nil || !regexp.MustCompile(`^PASS\n(coverage.*\n)?$`).Match(output) {
			t.Fatalf("%v; the process printed:\n%s", err, output)
		}
		return
	}
	flag.VisitAll(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") && !slices.Contains([]string{"at-once", "in-a-row"}, f.Name) {
			t.Errorf("importing sim defines the flag -%s", f.Name)
		}
	})
	// The host has a metric with the name of one of the API server's.
	own := prometheus.NewCounter(prometheus.CounterOpts{Name: "apiserver_request_total", Help: "The host's own."})
	noError(t, prometheus.Register(own))
	own.Add(7)

	before := globals()
	closeWhileBusy(t)
	for name, now := range globals() {
		if !reflect.DeepEqual(before[name], now) {
			t.Errorf("%s has changed from %v to %v", name, before[name], now)
		}
	}
	want := "# HELP apiserver_request_total The host's own.\n# TYPE apiserver_request_total counter\napiserver_request_total 7\n"
	noError(t, testutil.GatherAndCompare(prometheus.DefaultGatherer, strings.NewReader(want), "apiserver_request_total"))
}

func TestImportingSimLinksNoCommandLine(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "./simtest").Output()
	noError(t, err)
	if !bytes.Contains(packages, []byte("minikube-api/registry\n")) {
		t.Fatalf("the list of packages lacks even the registry:\n%s", packages)
	}
	for _, heavy := range []string{"k8s.io/kubectl", "etcd/etcdctl", "internal/lesson", "controller-runtime"} {
		if bytes.Contains(packages, []byte(heavy)) {
			t.Errorf("simtest depends on %s", heavy)
		}
	}
}

package specimens

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

var all = flag.Bool("all", false, "explore every specimen, and not only a sample")

type specimen struct {
	name       string // after the project that had the bug
	controller controller
	sizes      []int
	// want is a phrase of the report on the buggy one.
	want string
	// A program runs in a process of its own, and lists at resourceVersion=0 as client-go did before 0.35.
	program bool
}

var specimens = []specimen{
	{name: "percona", controller: twoSecrets.run, sizes: []int{1}, want: "Secret default/db-ssl-internal is missing"},
	{name: "rabbitmq-resize", controller: resizeClaims.run, sizes: []int{1, 2}, want: "+ data.size: 1"},
	{name: "nifikop", controller: statusAfterPod.run, sizes: []int{1}, want: "- status.phase: Running"},
	{name: "casskop", controller: shrinkThenSave.run, sizes: []int{2, 1}, want: "ConfigMap default/db-claim-1 exists"},
	{name: "aws", controller: serverChosenID.run, sizes: []int{1}, want: "ConfigMap default/vpc-* was created twice"},
	{name: "zookeeper", controller: claimsByLabel.run, sizes: []int{1, gone, 1}, want: "ConfigMap default/db-claim-0 was deleted once more", program: true},
	{name: "rabbitmq-delete", controller: setByName.run, sizes: []int{1, gone, 1}, want: "StatefulSet default/db-set was deleted once more", program: true},
	{name: "rabbitmq-size", controller: resizesByDeleting.run, sizes: []int{1, 2}, want: "StatefulSet default/db-set was deleted", program: true},
	{name: "elastic", controller: collectsOrphans.run, sizes: []int{1}, want: "Secret default/db-password was deleted once", program: true},
	{name: "kuberay", controller: countsItsCache.run, sizes: []int{1, 2}, want: "Pod default/db-* was created"},
	{name: "rabbitmq-middle", controller: neverShrinks.run, sizes: []int{1, 3, 2}, want: "+ spec.replicas: 2"},
	{name: "cassandra", controller: twoPasses.run, sizes: []int{2, 1, 2}, want: "+ metadata.labels.state: decommissioned"},
	{name: "postgres", controller: cleansOnDelete.run, sizes: []int{1, gone}, want: "Secret default/db-password exists"},
	{name: "kube-mgmt", controller: ignoresTombstones.run, sizes: []int{1, gone}, want: "DeletedFinalStateUnknown", program: true},
	{name: "kubernetes", controller: trustsTimeouts.run, sizes: []int{1}, want: "Pod default/db-0 is missing"},
	{name: "cilium", controller: outlivesItsLease, sizes: []int{1}, want: "while another replica leads"},
	{name: "kyverno", controller: startsTwice, sizes: []int{1}, want: "while another replica leads"},
	{name: "crossplane", controller: stampsEachPass.run, sizes: []int{1}, want: "never settles: it keeps writing Widget default/db (status.checked)"},
}

var sample = []string{"percona", "aws", "kuberay", "elastic", "cilium"}

func TestExploreFindsEachBugAndNothingInItsFix(t *testing.T) {
	var group errgroup.Group
	group.SetLimit(3 * runtime.GOMAXPROCS(0)) // They mostly wait, so more can run than -parallel would allow.
	for _, s := range specimens {
		if !*all && !slices.Contains(sample, s.name) {
			continue
		}
		group.Go(func() error {
			t.Run(s.name, func(t *testing.T) {
				t.Run("buggy", func(t *testing.T) {
					if got := explore(t, s.exploration(false)); !strings.Contains(got.failures, s.want) {
						t.Errorf("the report does not say %q", s.want)
					}
				})
				t.Run("fixed", func(t *testing.T) {
					if got := explore(t, s.exploration(true)); got.failures != "" || !strings.Contains(got.log, " passed") {
						t.Error("want some plans passed, and no finding")
					}
				})
			})
			return nil
		})
	}
	_ = group.Wait()
}

func (s specimen) exploration(fixed bool) simtest.Exploration {
	e := simtest.Exploration{
		Controller: func(ctx context.Context, config *rest.Config) error { return s.controller(ctx, config, fixed) },
		Steps:      sizes(s.sizes...), Load: []string{"testdata"}, Patience: 3 * time.Second,
		Cluster: sim.Config{Nodes: sim.None, Controllers: []string{}},
	}
	if slices.Contains(s.sizes, gone) {
		e.Cluster.Controllers = []string{"garbage-collector"}
	}
	if s.program {
		e.Controller = func(ctx context.Context, config *rest.Config) error {
			return order{s.name, fixed, config.Host, config.TLSClientConfig}.runApart(ctx)
		}
	}
	return e
}

// An order makes the test's program into a specimen.
type order struct {
	Name  string
	Fixed bool
	Host  string
	TLS   rest.TLSClientConfig
}

const orderVariable = "SPECIMEN"

func (o order) runApart(ctx context.Context) error {
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	program := exec.CommandContext(ctx, os.Args[0])
	program.Env = append(os.Environ(), orderVariable+"="+string(text), "KUBE_FEATURE_WatchListClient=false")
	output, err := program.CombinedOutput()
	first, _, _ := strings.Cut(string(output), "\n")
	return errors.Join(err, errors.New(first))
}

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	var o order
	if json.Unmarshal([]byte(os.Getenv(orderVariable)), &o) != nil {
		os.Exit(m.Run())
	}
	s := specimens[slices.IndexFunc(specimens, func(s specimen) bool { return s.name == o.Name })]
	log.Fatal(s.controller(context.Background(), &rest.Config{Host: o.Host, TLSClientConfig: o.TLS, QPS: -1}, o.Fixed))
}

// A recorder keeps what Explore would have failed a test with.
type recorder struct {
	testing.TB
	failures, log string
}

func (r *recorder) Log(args ...any) {
	r.log += fmt.Sprintln(args...)
	r.TB.Log(args...)
}

func (r *recorder) Error(args ...any) {
	r.failures += fmt.Sprintln(args...)
	r.TB.Log(args...)
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Error(fmt.Sprintf(format, args...))
	runtime.Goexit()
}

func explore(t testing.TB, e simtest.Exploration) *recorder {
	r := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() { simtest.Explore(r, e) })
	running.Wait()
	return r
}

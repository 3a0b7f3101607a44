package sim_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

var configMapCreates = sim.Match{Verb: "create", Resource: "configmaps"}

func inEachEncoding(t *testing.T, test func(*testing.T, *sim.Cluster, corev1client.ConfigMapInterface)) {
	t.Parallel()
	for name, encoding := range map[string]string{"json": runtime.ContentTypeJSON, "protobuf": runtime.ContentTypeProtobuf} {
		t.Run(name, func(t *testing.T) {
			cluster := simtest.New(t, bareConfig)
			config := cluster.RESTConfig()
			config.ContentType = encoding
			test(t, cluster, configMapsAt(config))
		})
	}
}

func TestAStatusFaultLeavesTheRequestUndone(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	client := configMapsAt(cluster.RESTConfig())
	for status, is := range map[int]func(error) bool{
		403: apierrors.IsForbidden, 409: apierrors.IsConflict, 429: apierrors.IsTooManyRequests,
		500: apierrors.IsInternalError, 503: apierrors.IsServiceUnavailable, 504: apierrors.IsTimeout,
	} {
		fault := simtest.Inject(t, cluster, sim.Fault{Match: configMapCreates, Status: status})
		if err := createNote(t, client, "note"); !is(err) {
			t.Errorf("status %d: the error is %#v", status, err)
		}
		fault.Remove()
	}
	noError(t, createNote(t, client, "note"))
}

func TestAFaultFiresExactlyItsTimes(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	client := configMapsAt(cluster.RESTConfig())
	noError(t, createNote(t, client, "note"))
	fault := simtest.Inject(t, cluster, sim.Fault{Match: sim.Match{Verb: "get"}, Status: 500, Times: 7})
	var failures atomic.Int32
	var readers sync.WaitGroup
	for range 30 {
		readers.Go(func() {
			if getNote(t, client, "note") != nil {
				failures.Add(1)
			}
		})
	}
	readers.Wait()
	if failures.Load() != 7 || fault.Fired() != 7 {
		t.Errorf("%d reads failed and the fault fired %d times, want 7", failures.Load(), fault.Fired())
	}
}

func TestAFaultMatchesACreateByNameAndUser(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, cluster *sim.Cluster, client corev1client.ConfigMapInterface) {
		simtest.Inject(t, cluster, sim.Fault{Match: sim.Match{Name: "cursed", User: "admin"}, Status: 500})
		noError(t, createNote(t, client, "plain"))
		errorWith(t, createNote(t, client, "cursed"), "fault 1")

		other, err := cluster.UserConfig("other", "system:masters")
		noError(t, err)
		noError(t, createNote(t, configMapsAt(other), "cursed"))
	})
}

func TestAWriteCommitsAndReportsFailure(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	client := configMapsAt(cluster.RESTConfig())
	noError(t, createNote(t, client, "old"))
	fault := simtest.Inject(t, cluster, sim.Fault{AfterCommit: true, Times: 1})

	// Neither a read nor a write that fails by itself uses the fault up.
	noError(t, getNote(t, client, "old"))
	errorWith(t, createNote(t, client, "old"), "already exists")
	if err := createNote(t, client, "new"); !apierrors.IsTimeout(err) || fault.Fired() != 1 {
		t.Fatalf("the error is %v and the fault fired %d times, want a timeout and once", err, fault.Fired())
	}
	noError(t, getNote(t, client, "new"))

	var log []string
	for _, request := range cluster.Requests(configMapCreates) {
		log = append(log, request.String())
	}
	created, err := client.Get(t.Context(), "new", metav1.GetOptions{})
	noError(t, err)
	if logged := cluster.Requests(configMapCreates)[2].Revision; fmt.Sprint(logged) != created.ResourceVersion {
		t.Errorf("the log says that the write made revision %d, want %s", logged, created.ResourceVersion)
	}
	want := []string{
		"admin create configmaps default/old: 201",
		"admin create configmaps default/old: 409",
		"admin create configmaps default/new: 504 (fault)",
	}
	if diff := cmp.Diff(want, log); diff != "" {
		t.Errorf("the log (-want +got):\n%s", diff)
	}
}

func TestRetryAfterMakesTheClientRetry(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	simtest.Inject(t, cluster, sim.Fault{Match: configMapCreates, Status: 429, RetryAfter: time.Second, Times: 1})
	noError(t, createNote(t, configMapsAt(cluster.RESTConfig()), "note"))
}

func TestTheLogTellsWhatBecameOfAWriteWhoseClientLeft(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"http/1.1", "h2"} {
		cluster := simtest.New(t, bareConfig)
		config := cluster.RESTConfig()
		config.NextProtos = []string{protocol}
		fault := simtest.Inject(t, cluster, sim.Fault{Match: configMapCreates, Delay: time.Hour})
		ctx, leave := context.WithCancel(t.Context())
		left := make(chan error)
		go func() {
			_, err := configMapsAt(config).Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "note"}}, metav1.CreateOptions{})
			left <- err
		}()
		simtest.WaitFor(t, 1, func(context.Context) (int, error) { return fault.Fired(), nil })
		leave()
		errorWith(t, <-left, "context canceled")

		simtest.WaitFor(t, "[admin create configmaps default/note: 0 (fault)]", func(context.Context) (string, error) {
			return fmt.Sprint(cluster.Requests(configMapCreates)), nil
		})
		fault.Remove()
		errorWith(t, getNote(t, configMapsAt(config), "note"), "not found")
	}
}

func TestADelayHoldsARequest(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	client := configMapsAt(cluster.RESTConfig())
	simtest.Inject(t, cluster, sim.Fault{Match: configMapCreates, Delay: 100 * time.Millisecond, Times: 1})
	began := time.Now()
	noError(t, createNote(t, client, "late"))
	if took := time.Since(began); took < 100*time.Millisecond {
		t.Errorf("the create took only %v", took)
	}

	fault := simtest.Inject(t, cluster, sim.Fault{Match: configMapCreates, Delay: time.Hour})
	created := make(chan error)
	go func() { created <- createNote(t, client, "held") }()
	simtest.WaitFor(t, 1, func(context.Context) (int, error) { return fault.Fired(), nil })
	errorWith(t, getNote(t, client, "held"), "not found")
	fault.Remove()
	noError(t, <-created)
}

func watchNotes(t *testing.T, client corev1client.ConfigMapInterface) watch.Interface {
	t.Helper()
	watcher, err := client.Watch(t.Context(), metav1.ListOptions{})
	noError(t, err)
	t.Cleanup(watcher.Stop)
	return watcher
}

// expectEvents reads a watch. An event is its object's name, or an error's reason, or "closed".
func expectEvents(t *testing.T, watcher watch.Interface, want ...string) {
	t.Helper()
	var got []string
	for range want {
		select {
		case event := <-watcher.ResultChan():
			switch object := event.Object.(type) {
			case *corev1.ConfigMap:
				got = append(got, object.Name)
			case *metav1.Status:
				got = append(got, string(object.Reason))
			default:
				got = append(got, "closed")
			}
		case <-time.After(30 * time.Second):
			t.Fatalf("the watch is silent after %q, want %q", got, want)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("the events (-want +got):\n%s", diff)
	}
}

func TestWatchesDropAndExpire(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, cluster *sim.Cluster, client corev1client.ConfigMapInterface) {
		noError(t, createNote(t, client, "first"))
		for kind, ending := range map[sim.WatchFault][]string{sim.DropWatch: {"closed"}, sim.ExpireWatch: {"Expired", "closed"}} {
			open := watchNotes(t, client)
			expectEvents(t, open, "first")
			simtest.Inject(t, cluster, sim.Fault{Watch: kind, Times: 2})
			expectEvents(t, open, ending...)
			expectEvents(t, watchNotes(t, client), ending...)
		}
		expectEvents(t, watchNotes(t, client), "first")
	})
}

func TestHeldEventsArriveLateAndInOrder(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, cluster *sim.Cluster, client corev1client.ConfigMapInterface) {
		held := watchNotes(t, client)
		fault := simtest.Inject(t, cluster, sim.Fault{Watch: sim.HoldWatch, Times: 1})
		free := watchNotes(t, client)
		noError(t, createNote(t, client, "a"))
		noError(t, createNote(t, client, "b"))
		expectEvents(t, free, "a", "b")
		select {
		case event := <-held.ResultChan():
			t.Fatalf("the held watch got %v", event)
		default:
		}
		fault.Remove()
		expectEvents(t, held, "a", "b")
	})
}

func TestHeldEventsAreLostWhenTheWatchExpires(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, cluster *sim.Cluster, client corev1client.ConfigMapInterface) {
		simtest.Inject(t, cluster, sim.Fault{Watch: sim.HoldWatch})
		held := watchNotes(t, client)
		noError(t, createNote(t, client, "missed"))
		simtest.Inject(t, cluster, sim.Fault{Watch: sim.ExpireWatch})
		expectEvents(t, held, "Expired", "closed")
	})
}

func TestSenselessFaultsAreRefused(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	for phrase, fault := range map[string]sim.Fault{
		"does nothing":      {},
		"from 400 to 599":   {Status: 200},
		"negative":          {Status: 500, Times: -1},
		"needs a status":    {Delay: time.Second, RetryAfter: time.Second},
		"none of get":       {Status: 500, Match: sim.Match{Verb: "POST"}},
		"lower-case plural": {Status: 500, Match: sim.Match{Resource: "ConfigMap"}},
		"commits nothing":   {AfterCommit: true, Match: sim.Match{Verb: "list"}},
		"drop, expire or":   {Watch: "stall"},
		"no other effect":   {Watch: sim.DropWatch, Status: 500},
	} {
		_, err := cluster.Inject(fault)
		errorWith(t, err, phrase)
	}
}

package simtest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"

	"github.com/minikubeapi/minikube-api/sim"
)

const readTimeout = 5 * time.Second

// fromCache asks for what an API server remembers, which takes no quorum.
var fromCache = metav1.ListOptions{ResourceVersion: "0"}

// Settle waits for the built-in controllers, as [sim.Cluster.Settle] does. After 30 seconds the test fails, with
// who was still at work and the difference between what the workloads ask for and what they have.
func Settle(t testing.TB, cluster *sim.Cluster) {
	t.Helper()
	ctx, cancel, patience := waiting(t)
	defer cancel()
	unsettled := cluster.Settle(ctx)
	if unsettled == nil {
		return
	}
	want, got := progress{"controllers": "settled"}, progress{"controllers": unsettled.Error()}
	if err := addWorkloads(cluster, want, got); err != nil {
		got["workloads"] = err.Error()
	}
	t.Fatalf("gave up waiting after %v; the last state (-want +got):\n%s", patience, cmp.Diff(want, got))
}

// WaitQuiet waits for your own controller too, as [sim.Cluster.WaitQuiet] does. After 30 seconds the test fails,
// with the request that last broke the silence.
func WaitQuiet(t testing.TB, cluster *sim.Cluster, silence time.Duration) {
	t.Helper()
	ctx, cancel, patience := waiting(t)
	defer cancel()
	if err := cluster.WaitQuiet(ctx, silence); err != nil {
		t.Fatalf("gave up waiting after %v: %v", patience, err)
	}
}

// progress says how far each part of the cluster has come.
type progress map[string]any

type workload struct {
	Generation int64
	Ready      int32
}

func addWorkloads(cluster *sim.Cluster, want, got progress) error {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	apps, err := appsv1client.NewForConfig(cluster.RESTConfig())
	if err != nil {
		return err
	}
	add := func(kind string, object metav1.ObjectMeta, replicas int32, status workload) {
		name := fmt.Sprintf("%s %s/%s", kind, object.Namespace, object.Name)
		want[name], got[name] = workload{object.Generation, replicas}, status
	}
	deployments, err := apps.Deployments(metav1.NamespaceAll).List(ctx, fromCache)
	if err != nil {
		return err
	}
	for _, d := range deployments.Items {
		add("Deployment", d.ObjectMeta, *d.Spec.Replicas, workload{d.Status.ObservedGeneration, d.Status.ReadyReplicas})
	}
	statefulSets, err := apps.StatefulSets(metav1.NamespaceAll).List(ctx, fromCache)
	if err != nil {
		return err
	}
	for _, s := range statefulSets.Items {
		add("StatefulSet", s.ObjectMeta, *s.Spec.Replicas, workload{s.Status.ObservedGeneration, s.Status.ReadyReplicas})
	}
	daemonSets, err := apps.DaemonSets(metav1.NamespaceAll).List(ctx, fromCache)
	if err != nil {
		return err
	}
	for _, d := range daemonSets.Items {
		add("DaemonSet", d.ObjectMeta, d.Status.DesiredNumberScheduled, workload{d.Status.ObservedGeneration, d.Status.NumberReady})
	}
	return nil
}

package sim_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestAClusterStartsFromACheckpoint(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "checkpoint")
	first := simtest.New(t, sim.Config{Members: 1})
	simtest.Apply(t, first, `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: nginx}]}}`)
	for i := range 3 { // more than one transaction holds
		simtest.Apply(t, first, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {a: %s}}`, i, strings.Repeat("x", 250_000)))
	}
	simtest.Settle(t, first)
	if err := first.SaveCheckpoint(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	second := simtest.New(t, sim.Config{Members: 1, Checkpoint: path})
	simtest.Settle(t, second)
	podOf := func(cluster *sim.Cluster) *corev1.Pod {
		pod, err := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().Pods("default").Get(t.Context(), "web", metav1.GetOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return pod
	}
	if was, is := podOf(first), podOf(second); is.UID != was.UID || is.Status.Phase != corev1.PodRunning {
		t.Errorf("the Pod was %s, and is %s, %s", was.UID, is.UID, is.Status.Phase)
	}

	if err := os.Truncate(path, 1000); err != nil {
		t.Fatal(err)
	}
	if _, err := sim.Start(t.Context(), sim.Config{Members: 1, Checkpoint: path}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("starting from half a checkpoint: %v", err)
	}
}

func TestWaitQuietOverlooksPollingButNotWrites(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{}})
	notes := kubernetes.NewForConfigOrDie(cluster.RESTConfig()).CoreV1().ConfigMaps("default")
	during := func(request func(context.Context), limit time.Duration) error {
		var client sync.WaitGroup
		defer client.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		client.Go(func() {
			for ctx.Err() == nil {
				request(ctx)
				time.Sleep(5 * time.Millisecond) // the client's own pace
			}
		})
		return cluster.WaitQuiet(ctx, 500*time.Millisecond)
	}
	if err := during(func(ctx context.Context) { _, _ = notes.List(ctx, metav1.ListOptions{}) }, time.Minute); err != nil {
		t.Errorf("with a client that polls: %v", err)
	}
	err := during(func(ctx context.Context) {
		_, _ = notes.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "note-"}}, metav1.CreateOptions{})
	}, 1500*time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "admin create") {
		t.Errorf("with a client that writes: %v", err)
	}
}

func BenchmarkStartFromCheckpoint(b *testing.B) {
	config := sim.Config{Members: 1, Checkpoint: filepath.Join(b.TempDir(), "checkpoint")}
	if err := simtest.New(b, sim.Config{Members: 1}).SaveCheckpoint(b.Context(), config.Checkpoint); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		cluster, err := sim.Start(b.Context(), config)
		if err != nil {
			b.Fatal(err)
		}
		b.StopTimer()
		_ = cluster.Close()
		b.StartTimer()
	}
}

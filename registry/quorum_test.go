package registry_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func TestWithoutQuorum(t *testing.T) {
	t.Parallel()
	members := etcdtest.New(t, 3)
	s := apitest.New(t, registry.Config{Etcd: members.Client()})
	play(t, s, step{"POST", configMaps, "", named("before"), 201, ""})
	if _, err := members.Kill(t.Context(), "leader,follower"); err != nil {
		t.Fatal(err)
	}
	var clients sync.WaitGroup
	for _, want := range []step{
		{"POST", configMaps, "", named("during"), 503, "quorum"},
		{"PATCH", configMaps + "/before", "", "{}", 503, "quorum"},
		{"GET", configMaps + "/before", "", "", 503, "quorum"},
		{"GET", configMaps, "", "", 503, "quorum"},
		{"GET", "/readyz", "", "", 500, "quorum"},
		{"GET", "/livez", "", "", 200, "ok"},
		{"GET", configMaps + "/before?resourceVersion=0", "", "", 200, "before"},
		{"GET", configMaps + "?resourceVersion=0&limit=1", "", "", 200, "before"},
	} {
		clients.Go(func() {
			got := s.Do(want.method, want.path, want.body, "Content-Type", map[string]string{"PATCH": merge}[want.method])
			if got.Code != want.code || !strings.Contains(got.Body, want.has) {
				t.Errorf("%s %s: %d %s", want.method, want.path, got.Code, got.Body)
			}
		})
	}
	clients.Wait()
	if _, err := members.Start(t.Context(), "all"); err != nil {
		t.Fatal(err)
	}
	if _, err := members.AwaitLeader(t.Context()); err != nil {
		t.Fatal(err)
	}
	play(t, s, step{"POST", configMaps, "", named("during"), 201, ""}, step{"GET", "/readyz", "", "", 200, "ok"})
}

func TestAWriteInDoubtSaysSo(t *testing.T) {
	t.Parallel()
	// The leader takes the write because it has yet to notice that it is alone.
	members := etcdtest.Start(t, etcd.Config{Members: 3, Election: 3 * time.Second})
	s := apitest.New(t, registry.Config{Etcd: members.Client()})
	if _, err := members.Kill(t.Context(), "follower,follower"); err != nil {
		t.Fatal(err)
	}
	if got := play(t, s, step{"POST", configMaps, "", named("a"), 504, "outcome is unknown"}); got.Header.Get("Retry-After") != "" {
		t.Error("with Retry-After, client-go would send the write again")
	}
}

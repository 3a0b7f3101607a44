package dashboard_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

type words = map[string]any

func ask[Out any](t *testing.T, host *host.Host, action string, in any) Out {
	t.Helper()
	out, err := control.Call[Out](t.Context(), host.Server.Client(), action, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestThePageNeedsItsTokenHostAndOrigin(t *testing.T) {
	host := start(t, bare)
	root, address := host.Server.Client().URL, host.Server.PageURL()
	for _, c := range []struct {
		method, url, host, origin string
		want                      int
	}{
		{method: "GET", url: address, want: http.StatusOK},
		{method: "GET", url: strings.TrimSuffix(address, "/"), want: http.StatusOK},
		{method: "GET", url: root + "/", want: http.StatusUnauthorized},
		{method: "GET", url: root + "/main.js", want: http.StatusUnauthorized},
		{method: "GET", url: root + "/WRONG/", want: http.StatusUnauthorized},
		{method: "POST", url: root + "/control/dashboard/overview", want: http.StatusUnauthorized},
		{method: "GET", url: address, host: "site.example", want: http.StatusForbidden},
		{method: "POST", url: address + "control/dashboard/overview", origin: "http://site.example", want: http.StatusForbidden},
		{method: "GET", url: address + "control/member/kill", want: http.StatusNotFound},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), c.method, c.url, nil)
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%+v gets %d", c, response.StatusCode)
		}
		if policy := response.Header.Get("Content-Security-Policy"); c.want == http.StatusOK && !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s has the policy %q", c.url, policy)
		}
	}
}

func TestAFirstLookWithoutQuorumShowsWhatIsStored(t *testing.T) {
	host := start(t, sim.Config{Nodes: sim.None, Controllers: []string{}})
	ask[any](t, host, "dashboard/example", nil)
	status, _ := host.Cluster.EtcdStatus(t.Context())
	ask[any](t, host, "member/kill", "follower,follower")
	deployments := func(ctx context.Context) (int, error) {
		o, err := control.Call[struct{ Workloads []any }](ctx, host.Server.Client(), "dashboard/overview", nil)
		return len(o.Workloads), err
	}
	simtest.WaitFor(t, 1, deployments)
	if got := ask[struct{ Revisions []any }](t, host, "dashboard/object", words{"key": "/registry/deployments/default/web"}); len(got.Revisions) != 1 {
		t.Errorf("the Deployment has %d revisions, want 1", len(got.Revisions))
	}
	ask[any](t, host, "member/kill", status.Leader)
	if count, err := deployments(t.Context()); count != 1 || err != nil {
		t.Errorf("with no member there are %d Deployments (%v), want the one that was last seen", count, err)
	}
}

func TestAWriteIsFollowedAcrossAChangeOfManager(t *testing.T) {
	host := start(t, sim.Config{Members: 1, Nodes: 1, LeaseDuration: 2 * time.Second})
	ask[any](t, host, "dashboard/example", nil)
	if err := host.Cluster.Settle(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := control.Call[any](t.Context(), host.Server.Client(), "dashboard/example", nil); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("a second example fails with %v, want it refused", err)
	}
	ask[any](t, host, "manager/kill", "all")
	replicas := func(ctx context.Context) (int, error) {
		o, err := control.Call[struct{ Workloads []struct{ Wanted int } }](ctx, host.Server.Client(), "dashboard/overview", nil)
		if len(o.Workloads) == 0 {
			return 0, err
		}
		return o.Workloads[0].Wanted, err
	}
	simtest.WaitFor(t, 3, replicas)
	ask[any](t, host, "dashboard/scale", words{"key": "/registry/deployments/default/web", "by": 1})
	simtest.WaitFor(t, 4, replicas)
	ask[any](t, host, "manager/start", "manager-1")
	want := []string{"admin patch deployments/scale", "manager start manager-1", "manager-1 takes the Lease kube-controller-manager",
		"deployment reconciles default/web", "replicaset-controller create pods", "kubelet reconciles"}
	simtest.WaitFor(t, want, func(context.Context) ([]string, error) {
		var found []string
		for _, line := range ask[trace.Chain](t, host, "trace/follow", "deployments/web").Effects {
			if len(found) < len(want) && strings.HasPrefix(line.Text, want[len(found)]) {
				found = append(found, want[len(found)])
			}
		}
		return found, nil
	})
}

func TestTheBrowserReadsWhateverIsInEtcd(t *testing.T) {
	host := start(t, bare)
	etcd, err := clientv3.New(clientv3.Config{Endpoints: host.Cluster.EtcdEndpoints(), Logger: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	defer etcd.Close()
	put := func(key, value string) int64 {
		answer, err := etcd.Put(t.Context(), key, value)
		if err != nil {
			t.Fatal(err)
		}
		return answer.Header.Revision
	}

	for _, value := range []string{
		`hunter2`,
		`{"data": "hunter2"}`,
		`{"stringData": {"password": "hunter2"}}`,
		`{"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}}}`,
	} {
		put("/registry/secrets/default/odd", value)
		for _, reveal := range []bool{false, true} {
			answer, err := host.Server.Client().Open(t.Context(), "dashboard/object", words{"key": "/registry/secrets/default/odd", "reveal": reveal})
			if err != nil {
				t.Fatal(err)
			}
			text, _ := io.ReadAll(answer)
			if answer.Close(); strings.Contains(string(text), "hunter2") != reveal {
				t.Errorf("with reveal %v, %s is shown as %s", reveal, value, text)
			}
		}
	}

	type story struct {
		Revisions []struct{ Diff []string }
		Compacted bool
	}
	put("/registry/notes/a", "one\nsame")
	second := put("/registry/notes/a", "two\nsame")
	put("/registry/notes/a", "three\x1b\nsame")
	if _, err := etcd.Compact(t.Context(), second); err != nil {
		t.Fatal(err)
	}
	got := ask[story](t, host, "dashboard/object", words{"key": "/registry/notes/a"})
	if len(got.Revisions) != 2 || !got.Compacted || got.Revisions[1].Diff != nil || !slices.Equal(got.Revisions[0].Diff, []string{"-two", `+three\x1b`, " same"}) {
		t.Errorf("the story is %+v", got)
	}
	if _, err := control.Call[any](t.Context(), host.Server.Client(), "dashboard/object", words{"key": "/minikube-api/receipts/"}); err == nil {
		t.Error("a key outside /registry is shown")
	}
}

func TestASavedRunHasAFaultThatThePageShowedBetweenTwoFrames(t *testing.T) {
	host := start(t, sim.Config{Nodes: sim.None, Controllers: []string{}})
	connected := func(context.Context) (int, error) {
		return ask[struct{ Etcd struct{ Connected int } }](t, host, "dashboard/overview", words{}).Etcd.Connected, nil
	}
	killed, err := host.Cluster.KillMember(t.Context(), "follower")
	if err != nil {
		t.Fatal(err)
	}
	simtest.WaitFor(t, 2, connected)
	if _, err := host.Cluster.StartMember(t.Context(), killed[0]); err != nil {
		t.Fatal(err)
	}
	simtest.WaitFor(t, 3, connected)
	if !strings.Contains(ask[string](t, host, "dashboard/save", words{}), `"connected":2`) {
		t.Error("the saved run never has 2 members in touch")
	}
}

package etcd_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/goleak"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

func TestCloseLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	cycle := func() (descriptors, series int) {
		c := etcdtest.New(t, 3)
		c.Client().Watch(context.Background(), "key")
		put(t, c, "key", "value")
		must(t)(c.Start(t.Context(), must(t)(c.Kill(t.Context(), etcd.Follower))))
		if err := c.Close(); err != nil {
			t.Fatal(err)
		}
		goleak.VerifyNone(t, goleak.IgnoreAnyFunction("testing.tRunner"), goleak.IgnoreAnyFunction("testing.(*M).Run"))
		open, _ := os.ReadDir("/dev/fd")
		families, _ := prometheus.DefaultGatherer.Gather()
		for _, family := range families {
			for _, metric := range family.Metric {
				if text := metric.String(); strings.Contains(text, `"Remote"`) || strings.Contains(text, `"server_id"`) || strings.Contains(text, `"To"`) {
					series++
				}
			}
		}
		return len(open), series
	}
	descriptors, series := cycle()
	if nowDescriptors, nowSeries := cycle(); nowDescriptors > descriptors || nowSeries > series {
		t.Errorf("descriptors went from %d to %d, and metric series from %d to %d", descriptors, nowDescriptors, series, nowSeries)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("files were left: %v", left)
	}
}

func TestStartNeedsNoElectionTimeout(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		config := etcd.Config{Election: 50 * time.Second, Program: programIf(process), DataDir: t.TempDir(), NoSync: true}
		for range 2 {
			ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
			defer cancel()
			c, err := etcd.Start(ctx, config)
			if err != nil {
				t.Fatal(err)
			}
			put(t, c, "key", "value")
			c.Close()
		}
	})
}

func TestBadConfig(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for want, config := range map[string]etcd.Config{
		"1, 3 or 5 members, not 2":  {Members: 2},
		"1, 3 or 5 members, not -1": {Members: -1},
		"at least 1ms":              {Heartbeat: time.Microsecond},
		"five heartbeats":           {Heartbeat: time.Second, Election: time.Second},
		"storage quota":             {QuotaBytes: -1},
		"address already in use":    {ClientAddress: taken.Addr().String()},
		"not a directory":           {DataDir: os.DevNull},
	} {
		_, err := etcd.Start(t.Context(), config)
		wantError(t, err, want)
	}
}

func TestClientPorts(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c := etcdtest.Start(t, etcd.Config{Program: programIf(process), Election: 10 * time.Second, Heartbeat: 100 * time.Millisecond})
		put(t, c, "key", "value")
		status := awaitStatus(t, c, level)
		for _, m := range status.Members {
			isLeader := map[bool]string{true: "1", false: "0"}[m.Name == status.Leader]
			for path, want := range map[string]string{"/health": `"health":"true"`, "/version": "etcdserver", "/metrics": "\netcd_server_is_leader " + isLeader} {
				response, err := http.Get(m.Endpoint + path)
				if err != nil {
					t.Fatal(err)
				}
				body, _ := io.ReadAll(response.Body)
				if response.Body.Close(); !strings.Contains(string(body), want) {
					t.Errorf("%s%s has no %q in %.300s", m.Name, path, want, body)
				}
			}
			if got := contents(t, dial(t, m.Endpoint)); got["key"] != "value" {
				t.Errorf("%s holds %v", m.Name, got)
			}
		}

		everybody := dial(t, c.Endpoints()...)
		must(t)(c.Kill(t.Context(), etcd.Follower))
		eventually(t, func(ctx context.Context) (err error) {
			for i := 0; i < 6 && err == nil; i++ {
				_, err = everybody.Put(ctx, "key", "a client passes over a dead member")
			}
			return err
		})
	})
}

func TestFullDatabase(t *testing.T) {
	t.Parallel()
	c := etcdtest.Start(t, etcd.Config{Members: 1, QuotaBytes: 1 << 20})
	var revision int64
	eventually(t, func(ctx context.Context) error {
		written, err := tryPut(ctx, c, "key", strings.Repeat("x", 100_000))
		if revision = max(revision, written); !errors.Is(err, rpctypes.ErrNoSpace) {
			return errors.Join(errors.New("the database does not fill"), err)
		}
		return nil
	})
	awaitStatus(t, c, func(s etcd.Status) bool { return len(s.Alarms) == 1 && s.Alarms[0] == pb.AlarmType_NOSPACE.String() })
	if contents(t, c.Client())["key"] == "" {
		t.Error("a full database gave no value")
	}

	client := dial(t, c.Endpoints()...)
	_, compacting := client.Compact(t.Context(), revision, clientv3.WithCompactPhysical())
	_, defragmenting := client.Defragment(t.Context(), c.Endpoints()[0])
	_, disarming := client.AlarmDisarm(t.Context(), &clientv3.AlarmMember{})
	_, writing := tryPut(t.Context(), c, "key", "room again")
	if err := errors.Join(compacting, defragmenting, disarming, writing); err != nil {
		t.Fatal(err)
	}
}

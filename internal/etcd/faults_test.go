package etcd_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

// load is several writers and a watcher.
type load struct {
	acknowledged sync.Map // key to revision
	count        atomic.Int64
	events       clientv3.WatchChan
	stop         func()
}

func startLoad(t *testing.T, c *etcd.Cluster) *load {
	l := &load{events: c.Client().Watch(t.Context(), "", clientv3.WithPrefix(), clientv3.WithRev(1))}
	ctx, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				key := fmt.Sprint(writer, "/", i)
				if revision, err := tryPut(ctx, c, key, "value"); err == nil {
					l.acknowledged.Store(key, revision)
					l.count.Add(1)
				}
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	l.stop = func() { cancel(); writers.Wait() }
	t.Cleanup(l.stop)
	return l
}

func (l *load) awaitProgress(t *testing.T) {
	t.Helper()
	goal := l.count.Load() + 10
	eventually(t, func(context.Context) error {
		if l.count.Load() < goal {
			return errors.New("writes do not go on")
		}
		return nil
	})
}

// check wants every acknowledged write on every member, and the watcher to have seen each revision once, in order.
func (l *load) check(t *testing.T, c *etcd.Cluster) {
	t.Helper()
	l.stop()
	last := put(t, c, "last", "value")
	seen := map[string]int64{}
	for next := int64(2); next <= last; {
		select {
		case answer := <-l.events:
			if answer.Err() != nil || len(answer.Events) == 0 {
				t.Fatalf("the watch ended before revision %d: %v", next, answer.Err())
			}
			for _, event := range answer.Events {
				if event.Kv.ModRevision != next {
					t.Fatalf("the watcher saw revision %d, want %d", event.Kv.ModRevision, next)
				}
				seen[string(event.Kv.Key)] = next
				next++
			}
		case <-time.After(time.Minute):
			t.Fatalf("the watcher never saw revision %d", next)
		}
	}
	for _, m := range awaitStatus(t, c, level).Members {
		held := contents(t, dial(t, m.Endpoint), clientv3.WithSerializable())
		for key, revision := range l.acknowledged.Range {
			if held[key.(string)] == "" || seen[key.(string)] != revision {
				t.Fatalf("%s was acknowledged at %d: %s holds %q, and the watcher saw it at %d", key, revision, m.Name, held[key.(string)], seen[key.(string)])
			}
		}
	}
}

func TestKillsLoseNothing(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		for _, n := range []int{3, 5} {
			c := quick(t, etcd.Config{Members: n, Program: programIf(process)})
			load := startLoad(t, c)
			minority := "leader" + strings.Repeat(",follower", n/2-1)
			for _, who := range []string{"follower", minority, minority + ",follower", "all"} {
				load.awaitProgress(t)
				must(t)(c.Kill(t.Context(), who))
				if who == "follower" || who == minority {
					load.awaitProgress(t)
				}
				must(t)(c.Start(t.Context(), etcd.All))
			}
			load.awaitProgress(t)
			load.check(t, c)
			c.Close()
		}
	})
}

func TestClientLeavesALeaderThatIsOutOfReach(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c, ctx := quick(t, etcd.Config{Program: programIf(process)}), t.Context()
		load := startLoad(t, c)
		for _, fault := range []func() (any, error){
			func() (any, error) { return c.Isolate(ctx, etcd.Leader) },
			func() (any, error) { return c.Pause(ctx, etcd.Leader) },
			func() (any, error) { return c.Cut(ctx, etcd.Leader, etcd.All) },
			func() (any, error) { return c.Cut(ctx, etcd.All, etcd.Leader) },
			func() (any, error) { return c.Partition(ctx, etcd.Leader) },
		} {
			load.awaitProgress(t)
			before := awaitStatus(t, c, func(s etcd.Status) bool { return s.Leader != "" })
			if _, err := fault(); err != nil {
				t.Fatal(err)
			}
			awaitStatus(t, c, func(s etcd.Status) bool {
				return s.Quorum && s.Tolerates == 0 && find(s, s.Leader).Term > find(before, before.Leader).Term
			})
			load.awaitProgress(t)
			must(t)(c.Heal(ctx, etcd.All))
			must(t)(c.Resume(ctx, etcd.All))
		}
		load.check(t, c)
	})
}

func TestStatusWithoutQuorum(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c := etcdtest.Start(t, etcd.Config{Program: programIf(process), Heartbeat: 50 * time.Millisecond, Election: 1500 * time.Millisecond})
		put(t, c, "first", "value")
		before := awaitStatus(t, c, level)
		if before.Tolerates != 1 || before.Majority != 2 {
			t.Errorf("three members have the status %+v", before)
		}
		dead := must(t)(c.Kill(t.Context(), "follower,follower"))
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		if _, err := tryPut(ctx, c, "in\x1bdoubt", "value"); err == nil {
			t.Fatal("a write was acknowledged without a quorum")
		}

		status := awaitStatus(t, c, func(s etcd.Status) bool { return s.Leader == "" })
		survivor := find(status, before.Leader)
		want := etcd.Entry{Index: survivor.Commit + 1, Term: survivor.Term, Summary: `put in\x1bdoubt`}
		if diff := cmp.Diff(want, survivor.Log[len(survivor.Log)-1]); diff != "" || status.Quorum || status.Connected != 1 {
			t.Errorf("status %+v, last entry (-want +got):\n%s", status, diff)
		}
		if m := find(status, dead[:6]); m.State != etcd.Stopped || m.Role != "" || m.Commit < find(before, m.Name).Commit {
			t.Errorf("a dead member is shown as %+v", m)
		}
		eventually(t, func(ctx context.Context) error {
			if _, err := tryPut(ctx, c, "refused", "value"); !errors.Is(err, rpctypes.ErrNoLeader) {
				return fmt.Errorf("a write without a leader gave %w", err)
			}
			return nil
		})

		// Only the survivor has the longest log, so with one other member it alone can win.
		must(t)(c.Start(t.Context(), dead[:6]))
		if got := contents(t, c.Client()); got["in\x1bdoubt"] == "" {
			t.Errorf("the write in doubt did not commit: %v", got)
		}
	})
}

func TestDelay(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c := etcdtest.Start(t, etcd.Config{Program: programIf(process)})
		put(t, c, "key", "value")
		must(t)(c.Delay(t.Context(), etcd.All, 50*time.Millisecond))
		for range 5 {
			began := time.Now()
			if put(t, c, "key", "value"); time.Since(began) < 100*time.Millisecond {
				t.Errorf("a write took %v, which is less than a round trip", time.Since(began))
			}
		}
		if links := c.Status(t.Context(), 0).Links; len(links) != 6 || links[0].Delay != 50*time.Millisecond {
			t.Errorf("the links are %v", links)
		}
	})
}

func TestPausedMemberKeepsClientsWaiting(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c := quick(t, etcd.Config{Members: 1, Program: programIf(process)})
		put(t, c, "key", "value")
		client := dial(t, c.Endpoints()...)
		must(t)(c.Pause(t.Context(), "etcd-1"))
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := client.Get(ctx, "key", clientv3.WithSerializable()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a paused member answered: %v", err)
		}
		must(t)(c.Resume(t.Context(), "etcd-1"))
		if got := contents(t, client); got["key"] != "value" {
			t.Errorf("a resumed member holds %v", got)
		}
	})
}

func TestPartitionGroups(t *testing.T) {
	t.Parallel()
	c := quick(t, etcd.Config{Members: 5})
	for _, test := range []struct {
		groups    []string
		want      int
		connected int
	}{{[]string{"leader,follower"}, 2, 3}, {[]string{"follower,follower", "etcd-1,etcd-2"}, 3, 2}, {[]string{"etcd-5"}, 2, 4}} {
		groups, err := c.Partition(t.Context(), test.groups...)
		status := c.Status(t.Context(), 0)
		if err != nil || len(groups) != test.want || len(slices.Concat(groups...)) != 5 || status.Connected != test.connected {
			t.Errorf("%v gave %v, %v, with %d connected", test.groups, groups, err, status.Connected)
		}
	}
}

func TestARoleNamesTheMemberThatHadItAtTheFault(t *testing.T) {
	t.Parallel()
	c := quick(t, etcd.Config{Members: 5})
	type action = func(context.Context, string) ([]string, error)
	for _, pair := range [][2]action{{c.Kill, c.Start}, {c.Pause, c.Resume}, {c.Isolate, c.Heal}} {
		struck := must(t)(pair[0](t.Context(), "follower,leader"))
		put(t, c, "key", "another member leads")
		if repaired := must(t)(pair[1](t.Context(), "follower,leader")); repaired != struck {
			t.Errorf("the fault struck %s, and the repair went to %s", struck, repaired)
		}
	}
}

func TestHealthIsCountedAroundTheLeader(t *testing.T) {
	t.Parallel()
	c := etcdtest.Start(t, etcd.Config{Election: 50 * time.Second, Heartbeat: 100 * time.Millisecond})
	awaitStatus(t, c, level)
	for _, test := range []struct{ cutFromLeader, want string }{
		// The other follower reaches everybody, but to lose it would stop the writes.
		{"follower", "\nquorum: 2 of 3 members in touch, 2 needed; can lose 0 more"},
		{"follower,follower", "\nno leader has a majority: writes wait for an election\nquorum: 2 of 3 members in touch, 2 needed; can lose 0 more"},
	} {
		if _, err := c.Cut(t.Context(), test.cutFromLeader, etcd.Leader); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(c.Status(t.Context(), 0).Notes(), "\n"); !strings.HasSuffix(got, test.want) {
			t.Errorf("with %s cut from the leader:\n%s", test.cutFromLeader, got)
		}
	}
}

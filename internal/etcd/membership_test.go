package etcd_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

func TestThreeToFiveAndBack(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c := quick(t, etcd.Config{Program: programIf(process)})
		load := startLoad(t, c)
		expect := func(voters, tolerates int) {
			t.Helper()
			load.awaitProgress(t)
			awaitStatus(t, c, func(s etcd.Status) bool {
				return len(s.Members) == voters && s.Voters == voters && s.Tolerates == tolerates
			})
		}
		for i, want := range []string{"etcd-4", "etcd-5"} {
			if name, err := c.Add(t.Context()); name != want {
				t.Fatalf("added %q, want %s: %v", name, want, err)
			}
			expect(4+i, 1+i)
		}
		must(t)(c.Replace(t.Context(), must(t)(c.Kill(t.Context(), "etcd-2"))))
		expect(5, 2)
		must(t)(c.Remove(t.Context(), "leader,follower"))
		expect(3, 1)
		load.check(t, c)
	})
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	c, ctx := quick(t, etcd.Config{}), t.Context()
	refused := func(want string) func(any, error) {
		return func(_ any, err error) { t.Helper(); wantError(t, err, want) }
	}
	refused(`no member "etcd-9": say etcd-1, etcd-2, etcd-3, leader`)(c.Kill(ctx, "etcd-9"))
	refused("cannot start etcd-1: it is running")(c.Start(ctx, "etcd-1"))
	refused("cannot resume etcd-1: it is running")(c.Resume(ctx, "etcd-1"))
	refused("every member")(c.Remove(ctx, etcd.All))
	refused("two or more groups")(c.Partition(ctx, etcd.All))
	refused("two or more groups")(c.Partition(ctx, "etcd-1", "etcd-1,etcd-2"))
	refused("two different members")(c.Cut(ctx, "etcd-1", "etcd-1"))
	refused("the delay is -1s")(c.Delay(ctx, etcd.All, -time.Second))
	must(t)(c.Isolate(ctx, "etcd-1"))
	refused("heal them first")(c.Add(ctx))
	must(t)(c.Kill(ctx, "etcd-1"))
	refused("cannot kill etcd-1: it is stopped")(c.Kill(ctx, "etcd-1"))
	refused("would have no quorum")(c.Remove(ctx, "etcd-2"))
	must(t)(c.Kill(ctx, etcd.All))
	refused("no quorum to elect one")(c.Kill(ctx, etcd.Leader))
	refused("no running follower")(c.Kill(ctx, etcd.Follower))
	refused("without a quorum")(c.Add(ctx))
	wantError(t, c.SaveSnapshot(ctx, filepath.Join(t.TempDir(), "snapshot")), "no member is running")
	c.Close()
	refused("closed")(c.Start(ctx, etcd.All))
}

// A member that etcdctl removes stops itself, and a read that then reached it would panic.
func TestRemovalFromOutside(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		c := quick(t, etcd.Config{Program: programIf(process)})
		victim := awaitStatus(t, c, level).Members[2]
		reader := dial(t, victim.Endpoint)
		var reading sync.WaitGroup
		defer reading.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		reading.Go(func() {
			for ctx.Err() == nil {
				_, _ = reader.Get(ctx, "key", clientv3.WithSerializable())
			}
		})
		id, _ := strconv.ParseUint(victim.ID, 16, 64)
		awaitStatus(t, c, func(s etcd.Status) bool {
			_, _ = c.Client().MemberRemove(ctx, id)
			return s.Voters == 2 && strings.Contains(s.Members[2].Reason, "removed")
		})
		must(t)(c.Replace(t.Context(), victim.Name))
		awaitStatus(t, c, func(s etcd.Status) bool { return level(s) && s.Voters == 3 })
	})
}

// MEMBERS_SEEDS=200 tries more.
func TestNoSequenceCrashesOrHangs(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(os.Getenv("MEMBERS_SEEDS"))
	for seed := range max(seeds, 3) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			c := quick(t, etcd.Config{Members: []int{3, 5, 1}[seed%3], Program: programIf(seed%4 == 3)})
			load := startLoad(t, c)
			var callers sync.WaitGroup
			for caller := range uint64(2) {
				callers.Go(func() {
					random := rand.New(rand.NewPCG(uint64(seed), caller))
					for range 40 {
						callAnything(t, c, random)
					}
				})
			}
			callers.Wait()
			for _, recovery := range []func(context.Context, string) ([]string, error){c.Heal, c.Resume, c.Start} {
				must(t)(recovery(t.Context(), etcd.All))
			}
			load.awaitProgress(t)
			load.check(t, c)
		})
	}
}

func callAnything(t *testing.T, c *etcd.Cluster, random *rand.Rand) {
	words := []string{"etcd-1", "etcd-2", "etcd-3", "etcd-4", "leader", "follower", "follower,leader", "all", "", "nobody"}
	who, other := words[random.IntN(len(words))], words[random.IntN(len(words))]
	ctx := t.Context()
	simple := []func(context.Context, string) ([]string, error){c.Kill, c.Start, c.Pause, c.Resume, c.Isolate, c.Heal, c.Remove, c.Replace}
	var err error
	switch choice := random.IntN(len(simple) + 9); choice - len(simple) {
	case 0:
		_, err = c.Add(ctx)
	case 1:
		_, err = c.Cut(ctx, who, other)
	case 2:
		_, err = c.Partition(ctx, who, other)
	case 3:
		_, err = c.Delay(ctx, who, time.Duration(random.IntN(20))*time.Millisecond)
	case 4:
		err = c.SaveSnapshot(ctx, filepath.Join(t.TempDir(), "snapshot"))
	case 5:
		c.Status(ctx, random.IntN(200))
	case 6, 7, 8: // Without these the cluster would soon have no quorum, and refuse most things.
		_, _ = c.Heal(ctx, etcd.All)
		_, _ = c.Resume(ctx, etcd.All)
		_, err = c.Start(ctx, etcd.All)
	default:
		_, err = simple[choice](ctx, who)
	}
	if err != nil && strings.Contains(err.Error(), "deadline") {
		t.Logf("slow to fail: %v", err)
	}
}

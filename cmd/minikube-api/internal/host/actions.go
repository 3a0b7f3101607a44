package host

import (
	"cmp"
	"context"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/capacity"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/report"
	"github.com/minikubeapi/minikube-api/sim"
)

type nothing = struct{}

// offer puts a cluster's faults within reach of other processes.
func offer(s *control.Server, c *sim.Cluster, verdict *verdict) {
	offerEtcd(s, c)
	offerAPIServers(s, c)
	offerFaults(s, c, verdict)
	offerManagers(s, c)
	offerNodes(s, c)
	offerClock(s, c)
}

// query adapts a method that takes nothing and cannot fail.
func query[Out any](get func() Out) func(context.Context, nothing) (Out, error) {
	return func(context.Context, nothing) (Out, error) { return get(), nil }
}

// order adapts a method that takes a name and answers nothing.
func order(do func(string) error) func(context.Context, string) (nothing, error) {
	return func(_ context.Context, name string) (nothing, error) { return nothing{}, do(name) }
}

func offerEtcd(s *control.Server, c *sim.Cluster) {
	inside := parts.Of(c)
	control.Handle(s, "etcd/endpoints", query(c.EtcdEndpoints))
	control.Handle(s, "capacity", func(ctx context.Context, _ nothing) (capacity.Report, error) {
		return capacity.Measure(ctx, inside.Etcd, c.EtcdEndpoints()[0])
	})
	control.Handle(s, "member/list", func(ctx context.Context, in control.MemberQuery) (etcd.Status, error) {
		if inside.Members == nil {
			return etcd.Status{}, parts.ErrNoMembers
		}
		return inside.Members.Status(ctx, in.Tail), nil
	})
	control.Handle(s, "member/kill", c.KillMember)
	control.Handle(s, "member/start", c.StartMember)
	control.Handle(s, "member/pause", c.PauseMember)
	control.Handle(s, "member/resume", c.ResumeMember)
	control.Handle(s, "member/isolate", c.IsolateMember)
	control.Handle(s, "member/heal", c.HealMember)
	control.Handle(s, "member/remove", c.RemoveMember)
	control.Handle(s, "member/replace", c.ReplaceMember)
	control.Handle(s, "member/add", func(ctx context.Context, _ nothing) (string, error) { return c.AddMember(ctx) })
	control.Handle(s, "member/partition", func(ctx context.Context, groups []string) ([][]string, error) {
		return c.PartitionMembers(ctx, groups...)
	})
	control.Handle(s, "member/cut", func(ctx context.Context, sides [2]string) ([][]string, error) {
		return c.CutMembers(ctx, sides[0], sides[1])
	})
	control.Handle(s, "member/delay", func(ctx context.Context, in control.MemberDelay) ([]string, error) {
		return c.DelayMember(ctx, in.Who, in.Delay)
	})
	control.Handle(s, "snapshot/save", func(ctx context.Context, path string) (nothing, error) {
		return nothing{}, c.SaveSnapshot(ctx, path)
	})
	control.Handle(s, "checkpoint/save", func(ctx context.Context, path string) (nothing, error) {
		return nothing{}, c.SaveCheckpoint(ctx, path)
	})
}

func offerAPIServers(s *control.Server, c *sim.Cluster) {
	control.Handle(s, "apiserver/list", query(c.APIServers))
	control.Handle(s, "apiserver/kill", order(c.KillAPIServer))
	control.Handle(s, "apiserver/freeze", order(c.FreezeAPIServer))
	control.Handle(s, "apiserver/resume", order(c.ResumeAPIServer))
	control.Handle(s, "apiserver/start", func(ctx context.Context, name string) (nothing, error) {
		return nothing{}, c.StartAPIServer(ctx, name)
	})
}

func offerFaults(s *control.Server, c *sim.Cluster, verdict *verdict) {
	faults := parts.Of(c).Faults
	control.Handle(s, "fault/list", query(faults.List))
	control.Handle(s, "fault/add", func(_ context.Context, f apifault.Fault) (int, error) {
		active, err := faults.Add(f)
		if err != nil {
			return 0, err
		}
		verdict.add(func() []string { return report.Unfired(active.Match, active.Fired()) })
		return active.ID, nil
	})
	control.Handle(s, "fault/remove", func(_ context.Context, id int) (int, error) {
		active, err := faults.Find(id)
		if err != nil {
			return 0, err
		}
		active.Remove()
		return active.Fired(), nil
	})
	control.Handle(s, "requests", func(_ context.Context, m apifault.Match) ([]sim.Request, error) {
		return c.Requests(sim.Match(m)), m.Check()
	})
}

func offerManagers(s *control.Server, c *sim.Cluster) {
	control.Handle(s, "settle", func(ctx context.Context, in control.Settle) (nothing, error) {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(in.Timeout, 30*time.Second))
		defer cancel()
		if in.Quiet > 0 {
			return nothing{}, c.WaitQuiet(ctx, in.Quiet)
		}
		return nothing{}, c.Settle(ctx)
	})
	control.Handle(s, "manager/list", query(c.Managers))
	control.Handle(s, "manager/kill", c.KillManager)
	control.Handle(s, "manager/start", c.StartManager)
	control.Handle(s, "manager/freeze", c.FreezeManager)
	control.Handle(s, "manager/resume", c.ResumeManager)
}

func offerNodes(s *control.Server, c *sim.Cluster) {
	control.Handle(s, "node/list", query(c.Nodes))
	control.Handle(s, "node/stop", order(c.StopNode))
	control.Handle(s, "node/start", order(c.StartNode))
	control.Handle(s, "container/crash", func(_ context.Context, in struct{ Namespace, Pod, Container string }) (nothing, error) {
		return nothing{}, c.CrashContainer(in.Namespace, in.Pod, in.Container)
	})
	control.Handle(s, "request", func(_ context.Context, in struct {
		Namespace, Service string
		Count              int
	},
	) ([]sim.Reply, error) {
		return c.Request(in.Namespace, in.Service, in.Count)
	})
	fleet := parts.Of(c).Fleet
	control.Handle(s, "request/explain", fleet.Request)
	control.Handle(s, "rule/list", query(fleet.Rules))
	control.Handle(s, "rule/add", func(_ context.Context, rule sim.PodRule) (nothing, error) { return nothing{}, c.AddPodRule(rule) })
	control.Handle(s, "rule/clear", func(context.Context, nothing) (nothing, error) {
		c.ClearPodRules()
		return nothing{}, nil
	})
}

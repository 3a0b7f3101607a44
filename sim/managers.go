package sim

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/doze"
	"github.com/minikubeapi/minikube-api/internal/managers"
	"github.com/minikubeapi/minikube-api/reconcile"
)

// Manager is one replica of the controller manager: its Name, its State (running, frozen or dead), and the Leases
// that it believes it holds.
type Manager = managers.Status

// Managers returns both replicas, or none if the cluster runs no controllers. It needs no quorum.
func (c *Cluster) Managers() []Manager {
	if c.managers == nil {
		return []Manager{}
	}
	return c.managers.List()
}

// KillManager crashes a controller manager, whose standby takes over after [Config.LeaseDuration]. Who is
// manager-1, manager-2, leader, standby or all. It returns the names of those that it acted on.
func (c *Cluster) KillManager(ctx context.Context, who string) ([]string, error) {
	return c.actOnManagers(ctx, "manager kill", who, (*managers.Pair).Kill)
}

// StartManager brings a killed controller manager back.
func (c *Cluster) StartManager(ctx context.Context, who string) ([]string, error) {
	return c.actOnManagers(ctx, "manager start", who, (*managers.Pair).Revive)
}

// FreezeManager pauses a controller manager without its knowing.
func (c *Cluster) FreezeManager(ctx context.Context, who string) ([]string, error) {
	return c.actOnManagers(ctx, "manager freeze", who, (*managers.Pair).Freeze)
}

// ResumeManager wakes a frozen controller manager, which sends the writes that it was about to send.
func (c *Cluster) ResumeManager(ctx context.Context, who string) ([]string, error) {
	return c.actOnManagers(ctx, "manager resume", who, (*managers.Pair).Resume)
}

func (c *Cluster) actOnManagers(ctx context.Context, action, who string,
	act func(*managers.Pair, context.Context, string) ([]string, error),
) ([]string, error) {
	if c.managers == nil {
		return nil, errors.New("this cluster runs no controllers, so it has no controller manager")
	}
	began := time.Now()
	names, err := act(c.managers, ctx, who)
	for _, name := range names {
		c.narrateFault(action, name, began)
	}
	return names, err
}

// leases names those that the chosen controllers run under.
func (c Config) leases() (names []string) {
	if c.Controllers == nil || slices.ContainsFunc(c.Controllers, func(name string) bool { return name != "scheduler" }) {
		names = append(names, "kube-controller-manager")
	}
	if c.Controllers == nil || slices.Contains(c.Controllers, "scheduler") {
		names = append(names, "kube-scheduler")
	}
	return names
}

func (c *Cluster) startManagers(context.Context) error {
	leases := c.config.leases()
	if len(leases) == 0 {
		return nil
	}
	duration := c.config.leaseDuration()
	run := func(ctx context.Context, identity string, gate transport.WrapperFunc) error {
		return reconcile.Run(doze.NewContext(clock.NewContext(ctx, &c.clock), &c.doze), reconcile.Config{
			Client: func(user string) *rest.Config {
				config := c.localConfig(user)
				config.Wrap(gate)
				return config
			},
			Controllers:       c.config.controllers(),
			Identity:          identity,
			RootCA:            c.authority.PEM,
			ServiceAccountKey: c.accountKey,
			SigningAuthority:  c.authority.Root(),
			Logger:            c.logger,
			LeaseDuration:     duration,
			NodeGracePeriod:   c.config.nodeGracePeriod(),
			PodEvictionDelay:  c.config.PodEvictionDelay,
			EventTTL:          c.config.EventTTL,
		})
	}
	c.managers = managers.Start(managers.Config{Run: run, Lease: leases[0], LeaseDuration: duration, Monitor: &c.monitor})
	c.clients.run(c.managers.Run)
	return nil
}

func (c Config) leaseDuration() time.Duration { return cmp.Or(c.LeaseDuration, 6*time.Second) }

package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/doze"
	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/managers"
	"github.com/minikubeapi/minikube-api/internal/parts"
)

// Cluster is a running control plane. Its methods may be called from any goroutine.
type Cluster struct {
	holder //nolint:unused // parts.Of reaches it through an interface.
	config Config
	logger *slog.Logger

	members *etcd.Cluster // nil if the etcd is somebody else's
	etcd    *clientv3.Client

	secrets
	front
	faults apifault.Injector

	fleet    atomic.Pointer[kubelet.Fleet]
	managers *managers.Pair // nil if there are no controllers
	monitor  loop.Monitor

	doze      doze.State
	clock     clock.Clock
	advancing *semaphore.Weighted // held while the clock is moved

	servers *tasks // the API servers and their addresses
	clients *tasks // the controllers and the nodes
	close   func() error
}

// holder gives the command line what the exported methods leave out, and exports nothing.
type holder = parts.Holder //nolint:unused // as above

// starting lets only as many clusters start at once as there are processors. More would be no faster, and
// would starve one another's etcd into elections.
var starting = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// Start returns a cluster that is ready for requests. The context bounds only the start: the cluster runs until
// [Cluster.Close].
func Start(ctx context.Context, config Config) (*Cluster, error) {
	if inBubble() {
		return nil, errBubble
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	if err := starting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer starting.Release(1)
	c := &Cluster{
		config: config, logger: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		advancing: semaphore.NewWeighted(1),
	}
	life := doze.NewContext(clock.NewContext(context.Background(), &c.clock), &c.doze)
	c.servers, c.clients = newTasks(life), newTasks(life)
	c.faults.Logger, c.faults.OnAdd = c.logger, c.doze.Disturb
	c.close = sync.OnceValue(c.stop)
	for _, step := range []func(context.Context) error{
		c.startEtcd,
		c.loadCheckpoint,
		c.loadSecrets,
		c.loadClock,
		c.startAPIServers,
		c.startNodes,
		c.startManagers,
		c.showControlPlane,
	} {
		if err := step(ctx); err != nil {
			if errors.Is(ctx.Err(), context.Canceled) {
				err = fmt.Errorf("the start was interrupted: %w", ctx.Err()) // Whatever else failed, failed of that.
			}
			return nil, errors.Join(err, c.Close())
		}
	}
	// Processes can be killed behind our back. The wait lets any silence that a client has caused be noticed first.
	if c.members != nil && config.MemberProgram == "" {
		c.doze.Allow(max(config.leaseDuration(), config.nodeGracePeriod()*3/2))
	}
	*parts.Of(c) = parts.Parts{Members: c.members, Etcd: c.etcd, Fleet: c.fleet.Load(), Faults: &c.faults, Clock: &c.clock}
	return c, nil
}

// Close stops everything and waits for it. No goroutine, socket or file is left, but for the DataDir.
func (c *Cluster) Close() error { return c.close() }

// stop goes from the top down, so that no part sees the one below it fail.
func (c *Cluster) stop() error {
	c.doze.Disturb()
	err := errors.Join(c.clients.stop(), c.servers.stop())
	switch {
	case c.members != nil:
		return errors.Join(err, c.members.Close())
	case c.etcd != nil:
		_ = c.etcd.Close() // reports only its own cancellation
	}
	return err
}

func (c *Cluster) startEtcd(ctx context.Context) (err error) {
	if len(c.config.EtcdServers) > 0 {
		c.etcd, err = clientv3.New(clientv3.Config{
			Endpoints: c.config.EtcdServers, TLS: c.config.EtcdTLS, Logger: zap.NewNop(),
			// A member that hangs keeps its connection, and its share of the requests, until a ping goes unanswered.
			DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: etcdTimeout,
		})
		if err != nil {
			return fmt.Errorf("connecting to etcd: %w", err)
		}
		return nil
	}
	c.members, err = etcd.Start(ctx, etcd.Config{
		Members: c.config.Members, Program: c.config.MemberProgram,
		DataDir: c.config.DataDir, Restore: c.config.Restore, QuotaBytes: c.config.QuotaBytes,
		Heartbeat: c.config.HeartbeatInterval, Election: c.config.ElectionTimeout, Logger: c.logger, Doze: &c.doze,
	})
	if err == nil {
		c.etcd = c.members.Client()
	}
	return err
}

// startsEmpty is true of an etcd that is new and has no other user.
func (c *Cluster) startsEmpty() bool {
	return c.members != nil && c.config.DataDir == "" && c.config.Restore == "" && c.config.Checkpoint == ""
}

// EtcdEndpoints returns the URLs at which etcd takes clients, those of running members first.
func (c *Cluster) EtcdEndpoints() []string {
	if c.members == nil {
		return slices.Clone(c.config.EtcdServers)
	}
	return c.members.Endpoints()
}

// narrateFault says when the fault began, since what it causes may be logged before it has ended. From then on the
// cluster stays awake.
func (c *Cluster) narrateFault(action, target string, began time.Time) {
	c.doze.Disturb()
	c.logger.Debug("fault", "action", action, "target", target, "took", time.Since(began))
}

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
	"github.com/minikubeapi/minikube-api/internal/capacity"
	"github.com/minikubeapi/minikube-api/internal/control"
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/managers"
	"github.com/minikubeapi/minikube-api/internal/members"
	"github.com/minikubeapi/minikube-api/internal/nodes"
)

// Cluster is a running control plane. Its methods may be called from any goroutine.
type Cluster struct {
	config Config
	host   control.Host
	logger *slog.Logger

	members *members.Cluster // nil if the etcd is somebody else's
	etcd    *clientv3.Client

	secrets
	front
	faults apifault.Injector

	fleet    atomic.Pointer[nodes.Fleet]
	managers *managers.Pair // nil if there are no controllers
	monitor  loop.Monitor

	servers *tasks // the API servers and their addresses
	clients *tasks // the controllers and the nodes
	close   func() error
}

// starting lets only as many clusters start at once as there are processors. More would be no faster, and
// would starve one another's etcd into elections.
var starting = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// Start returns a cluster that is ready for requests. The context bounds only the start: the cluster runs until
// [Cluster.Close].
func Start(ctx context.Context, config Config) (*Cluster, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	if err := starting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer starting.Release(1)
	host := control.HostFrom(ctx)
	c := &Cluster{
		config: config, host: host, logger: cmp.Or(host.Logger, slog.New(slog.DiscardHandler)),
		servers: newTasks(context.Background()), clients: newTasks(context.Background()),
	}
	c.close = sync.OnceValue(c.stop)
	for _, step := range []func(context.Context) error{
		c.startEtcd,
		c.loadSecrets,
		c.startAPIServers,
		c.startNodes,
		c.startManagers,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	if host.Server != nil {
		c.offer(host.Server)
	}
	return c, nil
}

// Close stops everything and waits for it. No goroutine, socket or file is left, but for the DataDir.
func (c *Cluster) Close() error { return c.close() }

// stop goes from the top down, so that no part sees the one below it fail.
func (c *Cluster) stop() error {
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
		if c.host.Process {
			return errors.New("an existing etcd has no members to run as processes")
		}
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
	c.members, err = members.Start(ctx, members.Config{
		Members: c.config.Members, Process: c.host.Process,
		DataDir: c.config.DataDir, Restore: c.config.Restore, QuotaBytes: c.config.QuotaBytes,
		Heartbeat: c.config.HeartbeatInterval, Election: c.config.ElectionTimeout, Logger: c.logger,
	})
	if err == nil {
		c.etcd = c.members.Client()
	}
	return err
}

// EtcdEndpoints returns the URLs at which etcd takes clients, those of running members first.
func (c *Cluster) EtcdEndpoints() []string {
	if c.members == nil {
		return slices.Clone(c.config.EtcdServers)
	}
	return c.members.Endpoints()
}

// offer puts the cluster's faults within reach of the command line.
func (c *Cluster) offer(s *control.Server) {
	control.Handle(s, "etcd/endpoints", func(context.Context, struct{}) ([]string, error) { return c.EtcdEndpoints(), nil })
	control.Handle(s, "capacity", func(ctx context.Context, _ struct{}) (capacity.Report, error) {
		return capacity.Measure(ctx, c.etcd, c.EtcdEndpoints()[0])
	})
	c.offerMembers(s)
	c.offerAPIServers(s)
	c.offerFaults(s)
	c.offerNodes(s)
	c.offerManagers(s)
}

func (c *Cluster) narrateFault(action, target string) {
	c.logger.Debug("fault", "action", action, "target", target)
}

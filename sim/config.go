package sim

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/reconcile"
)

// None is a value of [Config.Nodes], where zero means the default.
const None = -1

// Config describes a cluster. Its zero value is 3 etcd members, an API server, every controller and 3 nodes.
type Config struct {
	// Members is the size of the etcd cluster: 1, 3 or 5.
	Members int
	// APIServers is how many API servers share that etcd.
	APIServers int
	// Nodes is how many simulated nodes there are, or [None].
	Nodes int
	// Controllers names those to run, out of reconcile.Names. Nil runs all that the Profile has, and []string{} none.
	Controllers []string
	// Profile is [Quick], which is the default, or [Realistic].
	Profile Profile
	// PodRules script the containers that they match, as annotations on their Pods would.
	PodRules []PodRule

	// Listen is the API's address, as host:port. It is a free loopback port by default.
	Listen string
	// Logger is told what every part does, at Debug level, and of each panic that a part recovered from, at Error
	// level with the attribute "stack".
	Logger *slog.Logger
	// MemberProgram is the path of the minikube-api program. With it each etcd member is a child process.
	MemberProgram string

	// DataDir keeps the cluster across restarts, with every write synced. Without it nothing is left behind.
	DataDir string
	// Restore is an etcd snapshot file to start from.
	Restore string
	// Checkpoint is a file from [Cluster.SaveCheckpoint], whose objects the cluster starts with.
	Checkpoint string
	// QuotaBytes is the size of etcd's database past which writes fail.
	QuotaBytes int64

	// EtcdServers are the URLs of an existing etcd, to use in place of embedded members.
	EtcdServers []string
	// EtcdTLS secures the connections to EtcdServers.
	EtcdTLS *tls.Config

	// HeartbeatInterval is how often etcd's leader tells the followers that it lives: 100 ms by default.
	HeartbeatInterval time.Duration
	// ElectionTimeout is how long a follower waits before it stands for election: 1 s by default.
	ElectionTimeout time.Duration
	// CompactionInterval is how often etcd's history is dropped: 5 minutes by default.
	CompactionInterval time.Duration
	// LeaseDuration is how long a standby controller manager waits for a silent leader: 6 s by default.
	LeaseDuration time.Duration
	// NodeGracePeriod is how long a node may be silent before it is NotReady: 4 s by default, and 4 s for every
	// 25 nodes in a larger cluster. Nodes renew their Leases four times as often.
	NodeGracePeriod time.Duration
	// PodEvictionDelay is how long a Pod with the default tolerations then stays on it: 5 s by default.
	PodEvictionDelay time.Duration
	// EventTTL is how long an Event is kept: an hour by default.
	EventTTL time.Duration

	// MaxRequestsInflight and MaxMutatingRequestsInflight add up to the requests that an API server works on
	// at once: 400 and 200 by default.
	MaxRequestsInflight, MaxMutatingRequestsInflight int
	// WebhookServices says where a webhook's Service really listens, from "namespace/name" to "host:port".
	WebhookServices map[string]string
	// EnableAdmissionPlugins and DisableAdmissionPlugins add to and take from the default set, out of
	// registry.AdmissionPlugins. As in envtest, ServiceAccount is not in that set.
	EnableAdmissionPlugins, DisableAdmissionPlugins []string
}

const (
	defaultNodes       = 3
	minNodeGracePeriod = 100 * time.Millisecond
	maxAPIServers      = 9
	maxNodes           = 1000
)

// check refuses what no part of the cluster would, since each knows only its own settings.
func (c Config) check() error {
	embedded := c.Members != 0 || c.DataDir != "" || c.Restore != "" || c.QuotaBytes != 0 ||
		c.HeartbeatInterval != 0 || c.ElectionTimeout != 0
	switch {
	case c.APIServers < 0 || c.APIServers > maxAPIServers:
		return fmt.Errorf("a cluster has 1 to %d API servers, not %d", maxAPIServers, c.APIServers)
	case c.Nodes < None || c.Nodes > maxNodes:
		return fmt.Errorf("a cluster has 0 to %d nodes, not %d", maxNodes, c.Nodes)
	case len(c.EtcdServers) > 0 && embedded:
		return errors.New("an existing etcd has its own members, data directory, snapshots, quota and timings: leave those unset")
	case len(c.EtcdServers) > 0 && c.MemberProgram != "":
		return errors.New("an existing etcd has no members to run as processes")
	case c.Checkpoint != "" && (len(c.EtcdServers) > 0 || c.DataDir != "" || c.Restore != ""):
		return errors.New("a checkpoint fills a new, empty etcd: it goes with no data directory, snapshot or existing etcd")
	case len(c.EtcdServers) == 0 && c.EtcdTLS != nil:
		return errors.New("TLS settings are for an existing etcd, and none is named")
	case min(c.HeartbeatInterval, c.ElectionTimeout, c.CompactionInterval, c.LeaseDuration, c.PodEvictionDelay, c.EventTTL) < 0:
		return errors.New("a duration cannot be negative")
	case c.LeaseDuration%time.Second != 0:
		return fmt.Errorf("a Lease lasts a whole number of seconds, not %v", c.LeaseDuration)
	case c.NodeGracePeriod != 0 && c.NodeGracePeriod < minNodeGracePeriod:
		return fmt.Errorf("a node's grace period is at least %v, not %v", minNodeGracePeriod, c.NodeGracePeriod)
	case min(c.MaxRequestsInflight, c.MaxMutatingRequestsInflight) < 0 || c.QuotaBytes < 0:
		return errors.New("a limit cannot be negative")
	}
	for _, name := range c.Controllers {
		if !slices.Contains(reconcile.Names(), name) {
			return fmt.Errorf("no controller is called %q; there are %s", name, strings.Join(reconcile.Names(), ", "))
		}
	}
	for service, address := range c.WebhookServices {
		if _, _, err := net.SplitHostPort(address); err != nil || strings.Count(service, "/") != 1 {
			return fmt.Errorf("a webhook's Service is mapped from namespace/name to host:port, not from %q to %q", service, address)
		}
	}
	return c.Profile.check()
}

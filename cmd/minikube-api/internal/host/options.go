package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/sim"
)

// Options describe a cluster, and what only this program can add to one.
type Options struct {
	sim.Config
	// Process makes each etcd member a child process.
	Process bool
	// Findable offers the cluster to commands that have no MINIKUBE_API_CLUSTER.
	Findable bool
	// Unlinked leaves out the links to kubectl and etcdctl, which only Run and Environ need.
	Unlinked bool

	etcdTLS transport.TLSInfo
}

// AddFlags defines the cluster flags. One that is not given leaves its option as it is.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.Func("profile", fmt.Sprintf("the `NAME` of a set of defaults: quick, or realistic, which runs commands and probes (default %s)",
		cmp.Or(o.Profile, sim.Quick)), o.setProfile)
	flags.Func("members", "`N` etcd members: 1, 3 or 5 (default 3)", positive(&o.Members))
	flags.Func("nodes", "`N` simulated nodes (default 3)", o.setNodes)
	flags.Func("pod-rule", "script containers by a `RULE` such as image=postgres*,ready-delay=2s; may be repeated", o.addPodRule)
	flags.Func("controllers", "the controllers to run: all, none, or `NAMES` with commas (default all)", o.setControllers)
	flags.Func("apiservers", "`N` API servers on the one etcd (default 1)", positive(&o.APIServers))
	flags.StringVar(&o.DataDir, "data-dir", o.DataDir, "keep the cluster in `DIR` across restarts")
	flags.StringVar(&o.Restore, "restore", o.Restore, "start from the etcd snapshot in `FILE`, or from a stopped member's member/snap/db")
	flags.StringVar(&o.Checkpoint, "checkpoint", o.Checkpoint, "start with the objects in `FILE`, from \"checkpoint save\"")
	flags.Func("isolation", "the `KIND` of an etcd member: goroutine or process (default goroutine)", o.setIsolation)
	flags.StringVar(&o.Listen, "listen", o.Listen, "serve the API on `HOST:PORT` (default a free loopback port)")
	flags.Func("quota-backend-bytes", "the `SIZE` of etcd's database past which writes fail, such as 16Mi", o.setQuota)

	flags.DurationVar(&o.HeartbeatInterval, "heartbeat-interval", o.HeartbeatInterval, "time between the etcd leader's heartbeats (default 100ms)")
	flags.DurationVar(&o.ElectionTimeout, "election-timeout", o.ElectionTimeout, "silence after which an etcd follower stands for election (default 1s)")
	flags.DurationVar(&o.CompactionInterval, "etcd-compaction-interval", o.CompactionInterval, "time between compactions of etcd's history (default 5m)")
	flags.DurationVar(&o.LeaseDuration, "lease-duration", o.LeaseDuration, "silence after which the standby controller manager takes over (default 6s)")
	flags.DurationVar(&o.NodeGracePeriod, "node-grace-period", o.NodeGracePeriod, "silence after which a node is NotReady (default 4s, more past 25 nodes)")
	flags.DurationVar(&o.PodEvictionDelay, "pod-eviction-delay", o.PodEvictionDelay, "time from then until its Pods are evicted (default 5s)")
	flags.DurationVar(&o.EventTTL, "event-ttl", o.EventTTL, "how long an Event is kept (default 1h)")

	flags.Func("max-requests-inflight", "`N` reads that an API server works on at once (default 400)", positive(&o.MaxRequestsInflight))
	flags.Func("max-mutating-requests-inflight", "`N` writes that an API server works on at once (default 200)", positive(&o.MaxMutatingRequestsInflight))
	flags.Func("webhook-service", "where a webhook's Service listens, as `NAMESPACE/NAME=HOST:PORT`; may be repeated", o.addWebhookService)
	flags.StringSliceVar(&o.EnableAdmissionPlugins, "enable-admission-plugins", o.EnableAdmissionPlugins, "admission plugins to add, such as ServiceAccount, as `NAMES` with commas")
	flags.StringSliceVar(&o.DisableAdmissionPlugins, "disable-admission-plugins", o.DisableAdmissionPlugins, "default admission plugins to leave out, as `NAMES` with commas")

	flags.StringSliceVar(&o.EtcdServers, "etcd-servers", o.EtcdServers, "use the existing etcd at `URLS`, and embed none")
	flags.StringVar(&o.etcdTLS.TrustedCAFile, "etcd-cafile", "", "trust that etcd by the authority in `FILE`")
	flags.StringVar(&o.etcdTLS.CertFile, "etcd-certfile", "", "show that etcd the certificate in `FILE`")
	flags.StringVar(&o.etcdTLS.KeyFile, "etcd-keyfile", "", "the `FILE` with that certificate's key")
}

// positive refuses zero, which a sim.Config would take for the default.
func positive(field *int) func(string) error {
	return func(text string) (err error) {
		if *field, err = strconv.Atoi(text); err != nil || *field < 1 {
			return errors.New("want a whole number, 1 or more")
		}
		return nil
	}
}

func (o *Options) setProfile(text string) error {
	if o.Profile = sim.Profile(text); o.Profile != sim.Quick && o.Profile != sim.Realistic {
		return errors.New("want quick or realistic")
	}
	return nil
}

func (o *Options) setNodes(text string) (err error) {
	if o.Nodes, err = strconv.Atoi(text); err != nil || o.Nodes < 0 {
		return errors.New("want a whole number, 0 or more")
	}
	if o.Nodes == 0 {
		o.Nodes = sim.None
	}
	return nil
}

func (o *Options) addPodRule(text string) error {
	rule, err := kubelet.ParseRule(text)
	o.PodRules = append(o.PodRules, rule)
	return err
}

func (o *Options) setControllers(text string) error {
	switch text {
	case "all":
		o.Controllers = nil
	case "none":
		o.Controllers = []string{}
	default:
		if o.Controllers = strings.Fields(strings.ReplaceAll(text, ",", " ")); len(o.Controllers) == 0 {
			return errors.New("want all, none, or names with commas")
		}
	}
	return nil
}

func (o *Options) setIsolation(text string) error {
	if text != "goroutine" && text != "process" {
		return errors.New("want goroutine or process")
	}
	o.Process = text == "process"
	return nil
}

func (o *Options) setQuota(text string) error {
	size, err := resource.ParseQuantity(text)
	if err != nil || size.CmpInt64(1) < 0 {
		return errors.New("want a size, such as 16Mi or 2000000")
	}
	o.QuotaBytes = size.Value()
	return nil
}

func (o *Options) addWebhookService(text string) error {
	service, address, found := strings.Cut(text, "=")
	if !found {
		return errors.New("want NAMESPACE/NAME=HOST:PORT")
	}
	if o.WebhookServices == nil {
		o.WebhookServices = map[string]string{}
	}
	o.WebhookServices[service] = address
	return nil
}

// config reads the files that the flags name.
func (o Options) config() (config sim.Config, err error) {
	config = o.Config
	if o.Process {
		if config.MemberProgram, err = os.Executable(); err != nil {
			return config, err
		}
	}
	if !o.etcdTLS.Empty() || o.etcdTLS.TrustedCAFile != "" {
		if config.EtcdTLS, err = o.etcdTLS.ClientConfig(); err != nil {
			return config, fmt.Errorf("the TLS files for etcd: %w", err)
		}
	}
	return config, nil
}

// etcdctlVariables pass the same files on to etcdctl, which may run in another folder.
func (o Options) etcdctlVariables() []string {
	var variables []string
	for name, file := range map[string]string{"CACERT": o.etcdTLS.TrustedCAFile, "CERT": o.etcdTLS.CertFile, "KEY": o.etcdTLS.KeyFile} {
		if path, err := filepath.Abs(file); err == nil && file != "" {
			variables = append(variables, "ETCDCTL_"+name+"="+path)
		}
	}
	return variables
}

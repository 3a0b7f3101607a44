package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/sim"
)

// Config describes a run.
type Config struct {
	Seed     uint64
	Faults   int           // stop after this many
	Duration time.Duration // start no round after this time
	Schedule []Step        // played in place of seeded rounds

	Clients int
	Rate    int // requests a second, of all clients together
	// StaleReads makes the clients read from the cache of the last API server, which the rounds freeze.
	// That is not linearizable, and the run must say so.
	StaleReads bool
	// NoDeployment leaves out the Deployment that is scaled throughout, for a cluster that has its own to show.
	NoDeployment bool
	Stage        *Stage // nil unless there is an audience

	Dir      string    // for the schedule and the picture; a new temporary one if empty
	Progress io.Writer // gets a line for each step
}

const (
	maxClients = 32
	maxRate    = 10_000
	electors   = 3
	retryPause = 10 * time.Millisecond
)

// Check refuses a run that makes no sense, before a cluster is started for it.
func (c Config) Check() error {
	switch {
	case c.Clients < 1 || c.Clients > maxClients:
		return fmt.Errorf("a run has 1 to %d clients, not %d", maxClients, c.Clients)
	case c.Rate < 1 || c.Rate > maxRate:
		return fmt.Errorf("the rate is 1 to %d requests a second, not %d", maxRate, c.Rate)
	case c.Faults < 0 || c.Duration < 0:
		return errors.New("neither the number of faults nor the duration can be negative")
	case c.Faults == 0 && c.Duration == 0 && c.Schedule == nil:
		return errors.New("a run needs a number of faults, a duration or a schedule")
	}
	return nil
}

type run struct {
	Config
	cluster   *sim.Cluster
	election  time.Duration // the unit of every wait
	began     time.Time
	namespace string
	api       kubernetes.Interface   // at the cluster's address
	servers   []kubernetes.Interface // at each API server's own
	targets   targets
	journal   *os.File // nil unless the cluster and the folder outlast the run

	mu           sync.Mutex // for what the clients add to; the strikes are the schedule's alone
	history      history
	acknowledged []operation
	inFlight     map[int]operation // by client
	checked      int               // acknowledged writes, by the last audit
	ended        time.Duration     // when the clients were stopped

	scalings, owned, refusals int
	measured                  int           // strikes whose silence is known
	held                      time.Duration // by a presenter
}

// Run puts a cluster, which was started from the given config, through faults under load. Then it heals the cluster
// and checks the history. The end of ctx cuts only the faults short. An error means that there is no verdict.
func Run(ctx context.Context, cluster *sim.Cluster, started sim.Config, config Config) (report *Report, _ error) {
	defer func() { config.Stage.end(report) }()
	if err := config.Check(); err != nil {
		return nil, err
	}
	r := &run{
		Config: config, cluster: cluster, inFlight: map[int]operation{},
		election: cmp.Or(started.ElectionTimeout, 10*started.HeartbeatInterval, time.Second),
	}
	// client-go's electors log every failure, and here they meet a lot.
	lasting := klog.NewContext(context.WithoutCancel(ctx), klog.Logger{})
	hangUp, err := r.connect()
	if err != nil {
		return nil, err
	}
	defer hangUp()
	deployed := started.Controllers == nil && started.Nodes != sim.None && !config.NoDeployment
	if started.DataDir != "" && r.Dir != "" {
		defer func() { _ = r.journal.Close() }() // Each write has reported its own failure.
		if err := r.openJournal(ctx); err != nil {
			return nil, fmt.Errorf("the journal: %w", err)
		}
	}
	if err := r.prepare(ctx, deployed); err != nil {
		return nil, fmt.Errorf("preparing the cluster: %w", err)
	}
	report = &Report{}
	before := r.usage()
	if err := r.underLoad(lasting, deployed, func() error { return r.strike(ctx, report) }); err != nil {
		return nil, err
	}
	if deployed {
		r.await(lasting, func(ctx context.Context) bool {
			return r.scale(ctx, restingReplicas) == nil && r.deleteOwners(ctx) == nil
		})
		r.history.workload = r.awaitWorkload(lasting)
	}
	if r.Stage == nil {
		if r.history.growth = r.measureGrowth(lasting, before); len(r.history.growth.excesses()) > 0 {
			if report.Profiles, err = r.saveProfiles(); err != nil {
				return nil, err
			}
		}
	}
	if r.history.hashes, err = r.hashMembers(lasting); err != nil {
		return nil, err
	}
	return report, r.judge(report)
}

// connect makes a client for each address. They share one pool of connections, which is the caller's to close.
func (r *run) connect() (hangUp func(), err error) {
	config := r.cluster.RESTConfig()
	config.UserAgent, config.Proxy = ours, http.ProxyURL(nil)
	pool, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	if r.api, err = kubernetes.NewForConfigAndClient(config, pool); err != nil {
		return nil, err
	}
	for _, server := range r.cluster.APIServers() {
		config.Host = server.URL
		api, err := kubernetes.NewForConfigAndClient(config, pool)
		if err != nil {
			return nil, err
		}
		r.servers = append(r.servers, api)
	}
	return func() { utilnet.CloseIdleConnectionsFor(pool.Transport) }, nil
}

// prepare makes a new namespace, since a data directory may hold the objects of an earlier run.
func (r *run) prepare(ctx context.Context, deployed bool) error {
	namespace, err := r.api.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: ours + "-"}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	r.namespace = namespace.Name
	for i := range r.servers {
		// Each server must know of it before its "not found" can be taken to be about an object.
		if _, err := r.servers[i].CoreV1().Namespaces().Get(ctx, r.namespace, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	if deployed {
		if err := errors.Join(r.define(ctx), r.deploy(ctx)); err != nil {
			return err
		}
		r.awaitWorkload(ctx)
	}
	// The garbage collector starts its watches a moment after the cluster, and they would be counted as growth.
	settling, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_ = r.cluster.Settle(settling) // On a shared etcd, another program's managers may lead.
	return ctx.Err()
}

// underLoad calls strike while the clients work, and goes on until the cluster is whole and they have seen it so.
func (r *run) underLoad(ctx context.Context, deployed bool, strike func() error) error {
	r.began = time.Now()
	var watching sync.WaitGroup
	defer watching.Wait()
	watchCtx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var watchers []*watcher
	for id := range 2 * len(r.servers) {
		// Of each server's two, one keeps its connection, and one keeps resuming.
		w := &watcher{run: r, id: id, objects: r.servers[id/2].CoreV1().ConfigMaps(r.namespace), hangUp: []time.Duration{forever, 3 * r.election}[id%2]}
		watchers = append(watchers, w)
		watching.Go(func() { w.work(watchCtx) })
	}

	var working errgroup.Group
	workCtx, stopWorking := context.WithCancel(ctx)
	for id := range r.Clients {
		working.Go(func() error { r.newClient(id).work(workCtx); return nil })
	}
	working.Go(func() error { r.newClient(r.Clients).pulse(workCtx); return nil })
	for id := range electors {
		working.Go(func() error { return r.contend(workCtx, r.server(id), fmt.Sprint("elector-", id)) })
	}
	if deployed {
		working.Go(func() error { r.keepScaling(workCtx); return nil })
		working.Go(func() error { r.keepOwning(workCtx); return nil })
	}
	if r.Stage != nil {
		r.Stage.with(func(*Progress) { r.Stage.run = r })
		working.Go(func() error { r.keepAuditing(workCtx); return nil })
	}
	r.awaitWrites(ctx)
	err := strike()
	r.Stage.with(func(p *Progress) { p.Phase = Checking })
	r.heal(ctx)
	r.record(func(*history) { r.ended = r.now() })
	stopWorking()
	if err := errors.Join(err, working.Wait()); err != nil {
		return err
	}
	return r.conclude(ctx, watchers)
}

func (r *run) strike(ctx context.Context, report *Report) (err error) {
	if !r.wait(ctx, Step{}) {
		return nil
	}
	defer func(from time.Duration) { report.Took = r.now() - from }(r.now())
	if r.Schedule != nil {
		r.play(ctx, r.Schedule)
		return nil
	}
	if report.Schedule, err = r.file("schedule.txt"); err != nil {
		return err
	}
	file, err := os.Create(report.Schedule)
	if err != nil {
		return err
	}
	return errors.Join(r.improvise(ctx, file), file.Close())
}

// file returns a path in the run's folder, which is made only when there is something to put in it.
func (r *run) file(name string) (path string, err error) {
	if r.Dir == "" {
		r.Dir, err = os.MkdirTemp("", "minikube-api-chaos-")
	} else {
		err = os.MkdirAll(r.Dir, 0o755)
	}
	return filepath.Join(r.Dir, name), err
}

func (r *run) server(id int) kubernetes.Interface { return r.servers[id%len(r.servers)] }

func (r *run) newClient(id int) *client {
	c := &client{run: r, id: id, writer: r.server(id).CoreV1().ConfigMaps(r.namespace), seen: map[string]version{}}
	if c.reader = c.writer; r.StaleReads {
		c.reader, c.readVersion = r.server(len(r.servers)-1).CoreV1().ConfigMaps(r.namespace), "0"
	}
	return c
}

func (r *run) now() time.Duration { return time.Since(r.began) }

// timeout is shorter than some outages, so that clients are left in doubt.
func (r *run) timeout() time.Duration { return 2 * r.election }

func (r *run) record(add func(*history)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	add(&r.history)
}

// await reports whether a condition came to hold in a time that no sound cluster needs.
func (r *run) await(ctx context.Context, holds func(context.Context) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Minute+10*r.election)
	defer cancel()
	for pause := retryPause; !holds(ctx); pause = min(pause+pause/8, time.Second) {
		if !sleep(ctx, pause) {
			return false
		}
	}
	return true
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

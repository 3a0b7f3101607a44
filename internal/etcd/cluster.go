package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/doze"
	"github.com/minikubeapi/minikube-api/internal/etcd/netfault"
)

// Config describes a cluster. The zero value is three members that leave nothing behind.
type Config struct {
	Members       int           // 1, 3 or 5; by default as many as DataDir has, or else 3
	DataDir       string        // keeps the data, synced to disk, for a later Start
	NoSync        bool          // writes to DataDir outlive the program, but not a power cut
	Restore       string        // a snapshot file, or a stopped member's snap/db, to begin from
	Program       string        // if set, each member is a child process: this program, run under the name ChildProgram
	ClientAddress string        // host:port where the first member serves clients; by default a free loopback port
	Heartbeat     time.Duration // 100 ms by default, or a tenth of Election
	Election      time.Duration // ten heartbeats by default
	QuotaBytes    int64         // the size at which the database refuses writes; 2 GiB by default
	Logger        *slog.Logger
	Doze          *doze.State // slows Raft's clock; it may not be allowed to with a Program

	afterStep func(step string) // lets a test kill the program between any two writes to DataDir
}

// changeTimeout limits every wait on etcd, so that a senseless request ends in an error.
const changeTimeout = 30 * time.Second

const defaultQuota = 2 << 30

var errClosed = errors.New("the etcd cluster is closed")

func (c Config) complete() (Config, error) {
	c.Heartbeat = cmp.Or(c.Heartbeat, c.Election/10, 100*time.Millisecond)
	c.Election = cmp.Or(c.Election, 10*c.Heartbeat)
	c.QuotaBytes = cmp.Or(c.QuotaBytes, defaultQuota)
	c.Doze = cmp.Or(c.Doze, new(doze.State))
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	switch {
	case c.Heartbeat < time.Millisecond:
		return c, fmt.Errorf("the heartbeat is %v, and must be at least 1ms", c.Heartbeat)
	case c.Election < 5*c.Heartbeat || c.Election > 50*time.Second:
		return c, fmt.Errorf("the election timeout is %v, and must be between five heartbeats (%v) and 50s", c.Election, 5*c.Heartbeat)
	case c.QuotaBytes < 0 || c.QuotaBytes > 64<<30:
		return c, fmt.Errorf("the storage quota is %d bytes, and must be between 1 byte and 64 GiB", c.QuotaBytes)
	}
	return c, nil
}

// Cluster is a running etcd cluster. Its methods may be called at any time, in any order.
//
// One change runs at a time, and only it starts an engine, writes to the directory or replaces memberList.
// Requests and Status wait for no change: they read atomics, and expect any member to stop under them.
type Cluster struct {
	config     Config
	dir        *directory
	network    netfault.Network
	client     *clientv3.Client
	memberList atomic.Pointer[[]*member] // in order of name; replaced, never edited

	leaderMu   sync.Mutex // held to replace leadership, so that each one is ended exactly once
	leadership atomic.Pointer[leadership]

	paceMu sync.Mutex
	tick   time.Duration // of the members' clocks

	changing chan struct{}   // held by whoever is changing the cluster
	alive    context.Context // ends when Close begins
	end      context.CancelFunc
	running  sync.WaitGroup // a goroutine for each incarnation, and followDoze
}

// Start returns a cluster that has a leader. The context limits only the start.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	dir, err := openDirectory(config.DataDir)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, dir: dir, tick: config.Heartbeat, changing: make(chan struct{}, 1)}
	c.network.Paused = func(name string) bool {
		return slices.ContainsFunc(c.members(), func(m *member) bool { return m.name == name && paused(m) })
	}
	c.alive, c.end = context.WithCancel(context.Background())
	c.memberList.Store(new([]*member))
	c.leadership.Store(newLeadership(nil, 0))
	c.client = c.newClient()
	if err := c.exclusively(ctx, c.boot); err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			err = fmt.Errorf("the start was interrupted: %w", ctx.Err()) // Whatever else failed, failed of that.
		}
		return nil, errors.Join(err, c.Close())
	}
	c.running.Go(c.followDoze)
	return c, nil
}

// change runs a fault, a repair or a change of members.
func (c *Cluster) change(ctx context.Context, do func(context.Context) error) error {
	c.rouse()
	return c.exclusively(ctx, do)
}

// exclusively runs one change to the cluster at a time, for a limited time.
func (c *Cluster) exclusively(ctx context.Context, do func(context.Context) error) error {
	select {
	case c.changing <- struct{}{}:
		defer func() { <-c.changing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.alive.Err() != nil {
		return errClosed
	}
	ctx, release := withCancelOf(ctx, c.alive)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, changeTimeout+5*c.config.Election)
	defer cancel()
	return do(ctx)
}

// Close stops every member, and removes their data unless there is a DataDir.
func (c *Cluster) Close() error {
	c.end()
	c.changing <- struct{}{}
	defer func() { <-c.changing }()
	_ = c.client.Close() // It reports only that its context has ended.
	var stops sync.WaitGroup
	for _, m := range c.members() {
		stops.Go(func() { c.closeMember(m) })
	}
	stops.Wait()
	c.running.Wait()
	for _, m := range c.members() {
		forgetMetrics(m)
	}
	return c.dir.close()
}

// Endpoints returns the members' client URLs, for etcdctl: first those that are running.
func (c *Cluster) Endpoints() []string {
	var urls []string
	for _, m := range append(c.filter(running), c.filter(func(m *member) bool { return !running(m) })...) {
		urls = append(urls, m.clientPort.url())
	}
	return urls
}

func (c *Cluster) stepDone(step string) {
	if c.config.afterStep != nil {
		c.config.afterStep(step)
	}
}

func (c *Cluster) members() []*member { return *c.memberList.Load() }

// filter returns the members that pass a test.
func (c *Cluster) filter(test func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(c.members()), func(m *member) bool { return !test(m) })
}

func majority(voters int) int { return voters/2 + 1 }

// withCancelOf returns a context that also ends when another does.
func withCancelOf(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(other, cancel)
	return ctx, func() { stop(); cancel() }
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Dir returns the folder that holds the members' files.
func (c *Cluster) Dir() string { return c.dir.path }

package sim

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/registry"
)

// APIServer is one of a cluster's API servers.
type APIServer struct {
	// Name is apiserver-1, apiserver-2 and so on.
	Name string `json:"name"`
	// URL reaches this server alone, as the Host of a [Cluster.RESTConfig].
	URL string `json:"url"`
	// Running is false while the server is killed.
	Running bool `json:"running"`
	// Stale is true while its cache is frozen.
	Stale bool `json:"stale"`
}

// apiServer is a name and an address, which one instance after another fills.
type apiServer struct {
	name, url string
	instance  atomic.Pointer[instance] // nil while it is dead
}

// An instance is an API server from a start to a kill. It inherits nothing from the last one but what is in etcd.
type instance struct {
	registry *registry.Server
	listener *serving.Listener
	local    *serving.Local
	tasks    *tasks
	stale    atomic.Bool
	requests atomic.Int64
}

// APIServers lists the API servers. The cluster's own address leads to the first that is running.
func (c *Cluster) APIServers() []APIServer {
	list := make([]APIServer, len(c.apiServers))
	for i, server := range c.apiServers {
		running := server.instance.Load()
		list[i] = APIServer{Name: server.name, URL: server.url, Running: running != nil, Stale: running != nil && running.stale.Load()}
	}
	return list
}

// KillAPIServer crashes an API server. Its connections break, and the requests on them get no answer.
func (c *Cluster) KillAPIServer(name string) error {
	return c.changeAPIServer("kill", name, true, func(server *apiServer) error { return server.instance.Swap(nil).tasks.stop() })
}

// StartAPIServer brings a killed API server back on its address, with a new cache. That takes a quorum.
func (c *Cluster) StartAPIServer(ctx context.Context, name string) error {
	return c.changeAPIServer("start", name, false, func(server *apiServer) error { return c.startInstance(ctx, server) })
}

// FreezeAPIServer stops an API server's cache from following etcd. Its watches fall silent, and its
// reads at resourceVersion=0 answer from the past. Other reads go to etcd, and stay right.
func (c *Cluster) FreezeAPIServer(name string) error { return c.setStale("freeze", name, true) }

// ResumeAPIServer lets a frozen cache catch up.
func (c *Cluster) ResumeAPIServer(name string) error { return c.setStale("resume", name, false) }

func (c *Cluster) setStale(action, name string, stale bool) error {
	return c.changeAPIServer(action, name, true, func(server *apiServer) error {
		running := server.instance.Load()
		running.registry.FreezeCache(stale)
		running.stale.Store(stale)
		return nil
	})
}

// changeAPIServer acts on a server that is running, or on one that is not.
func (c *Cluster) changeAPIServer(action, name string, wantRunning bool, change func(*apiServer) error) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	i := slices.IndexFunc(c.apiServers, func(server *apiServer) bool { return server.name == name })
	switch {
	case c.servers.ctx.Err() != nil:
		return errors.New("the cluster is closed")
	case i < 0:
		return fmt.Errorf("there is no API server %q: the cluster has %d, from apiserver-1 on", name, len(c.apiServers))
	case wantRunning && c.apiServers[i].instance.Load() == nil:
		return fmt.Errorf("%s is not running", name)
	case !wantRunning && c.apiServers[i].instance.Load() != nil:
		return fmt.Errorf("%s is already running", name)
	}
	began := time.Now()
	if err := change(c.apiServers[i]); err != nil {
		return err
	}
	c.narrateFault(action, name, began)
	return nil
}

func (c *Cluster) startInstance(ctx context.Context, server *apiServer) error {
	admin := &user.DefaultInfo{Name: adminUser, Groups: []string{user.SystemPrivilegedGroup}}
	name := server.name
	if c.members == nil {
		name += "-" + rand.Text() // another program on the same etcd has its own apiserver-1
	}
	api, err := registry.New(clock.NewContext(ctx, &c.clock), registry.Config{
		Etcd: c.etcd, Name: name, Logger: c.logger,
		ClientCAs: c.authority.Pool, Tokens: map[string]user.Info{c.adminToken: admin}, ServiceAccountKey: c.accountKey,
		MaxRequestsInflight: c.config.MaxRequestsInflight, MaxMutatingRequestsInflight: c.config.MaxMutatingRequestsInflight,
		CompactionInterval: c.config.CompactionInterval, WebhookServices: c.config.WebhookServices,
		EnableAdmissionPlugins: c.config.admissionPlugins(), DisableAdmissionPlugins: c.config.DisableAdmissionPlugins,
		Intercept: c.faults.Intercept, PodLogs: c.podLogs, PodUsage: c.podUsage(), Connect: c.connect,
	})
	if err != nil {
		return fmt.Errorf("starting %s: %w", server.name, err)
	}
	running := &instance{registry: api, listener: serving.NewListener(), tasks: newTasks(c.servers.ctx)}
	handler := serving.LogPanics(c.logger, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		running.requests.Add(1)
		api.Handler().ServeHTTP(w, r.WithContext(clock.NewContext(r.Context(), &c.clock)))
	}))
	running.local = serving.NewLocal(running.tasks.ctx, handler)
	running.tasks.run(api.Run)
	running.tasks.run(func(ctx context.Context) error {
		return serving.Serve(ctx, running.listener, c.tls, c.doze.Wakeful(handler))
	})
	running.tasks.run(func(context.Context) error {
		running.local.Wait()
		return nil
	})
	c.servers.run(func(context.Context) error {
		<-running.tasks.ctx.Done()
		return running.tasks.stop()
	})
	server.instance.Store(running)
	return nil
}

package main

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize/english"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/minikubeapi/minikube-api/sim"
)

// A server is one of the things compared. Each is started as a test would start it.
type server struct {
	name  string
	start func(context.Context) (config *rest.Config, stop func() error, err error)
}

var (
	envtestServer = server{"envtest", startEnvtest}
	idleServer    = server{"do-nothing server", startIdle}
	// compared are the columns of the table.
	compared = []server{envtestServer, bare(1), bare(3), idleServer}
)

// sizes are the numbers of members: envtest's, and our default.
var sizes = []int{1, 3}

// bare has no controllers and no nodes, as envtest has none.
func bare(members int) server {
	return ours(sim.Config{Members: members, Controllers: []string{}, Nodes: sim.None})
}

// whole has 3 nodes and every controller.
func whole(members int) server { return ours(sim.Config{Members: members}) }

func startEnvtest(context.Context) (*rest.Config, func() error, error) {
	log.SetLogger(logr.Discard())
	environment := &envtest.Environment{UseExistingCluster: new(false)}
	config, err := environment.Start()
	return config, environment.Stop, err
}

func ours(config sim.Config) server {
	return server{english.Plural(config.Members, "member", ""), func(ctx context.Context) (*rest.Config, func() error, error) {
		cluster, err := sim.Start(ctx, config)
		if err != nil {
			return nil, nil, err
		}
		return cluster.RESTConfig(), cluster.Close, nil
	}}
}

// with starts the server, and stops it when a client that speaks JSON has been used.
func (s server) with(ctx context.Context, use func(*client) error) error {
	config, stop, err := s.start(ctx)
	if err != nil {
		return err
	}
	c, err := newClient(config, runtime.ContentTypeJSON)
	if err == nil {
		err = use(c)
	}
	return errors.Join(err, stop())
}

package main

import (
	"context"
	"errors"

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
	// As envtest has, these two have no controllers and no nodes.
	ourServer    = server{"minikube-api", startOurs(sim.Config{Members: 1, Controllers: []string{}, Nodes: sim.None})}
	threeMembers = server{"with 3 members", startOurs(sim.Config{Members: 3, Controllers: []string{}, Nodes: sim.None})}
	// This one has 3 members, 3 nodes and every controller.
	defaultServer = server{ourServer.name, startOurs(sim.Config{})}
	idleServer    = server{"do-nothing server", startIdle}
)

func startEnvtest(context.Context) (*rest.Config, func() error, error) {
	log.SetLogger(logr.Discard())
	environment := &envtest.Environment{UseExistingCluster: new(false)}
	config, err := environment.Start()
	return config, environment.Stop, err
}

func startOurs(config sim.Config) func(context.Context) (*rest.Config, func() error, error) {
	return func(ctx context.Context) (*rest.Config, func() error, error) {
		cluster, err := sim.Start(ctx, config)
		if err != nil {
			return nil, nil, err
		}
		return cluster.RESTConfig(), cluster.Close, nil
	}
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

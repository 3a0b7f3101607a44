package reconcile

import (
	"cmp"
	"context"
	"crypto"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Config says which controllers to run, and as whom. Only Client is required.
type Config struct {
	// Client returns credentials for a user such as system:kube-scheduler. It may give all users the same.
	Client func(user string) *rest.Config
	// Controllers are some of [Names]. Nil means all.
	Controllers []string
	// Identity names this replica in the Leases. It is random if empty.
	Identity string
	// RootCA is published in every namespace, as the ConfigMap kube-root-ca.crt.
	RootCA []byte
	// ServiceAccountKey signs the tokens that are kept in Secrets. It must be the API server's. Without it none are made.
	ServiceAccountKey crypto.Signer
	// SigningAuthority signs the certificate requests that are approved. Without it they stay unsigned.
	SigningAuthority *tls.Certificate
	// Logger is told of each reconcile and election, at Debug level.
	Logger *slog.Logger

	// LeaseDuration is how long a standby waits for a silent leader: whole seconds, 6 by default.
	LeaseDuration time.Duration
	// NodeGracePeriod is how long a node may leave its Lease unrenewed before it is NotReady: 4 s by default.
	NodeGracePeriod time.Duration
	// PodEvictionDelay is how long a Pod with the default tolerations then stays on it: 5 s by default.
	PodEvictionDelay time.Duration
	// EventTTL is how long an Event is kept after it last happened: an hour by default.
	EventTTL time.Duration
}

// Names lists the controllers.
func Names() []string {
	var names []string
	for _, c := range (Config{}).all() {
		names = append(names, c.name)
	}
	return names
}

// Run contends for the Leases kube-controller-manager and kube-scheduler in kube-system, and runs the controllers
// of each while it holds it. After a loss it contends again. When ctx ends it returns nil, and leaves the Leases
// to run out, as a crash would.
func Run(ctx context.Context, c Config) error {
	if c.Client == nil {
		return errors.New("reconcile: Config.Client is required")
	}
	for _, name := range c.Controllers {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("no controller is called %q; there are %s", name, strings.Join(Names(), ", "))
		}
	}
	c.Identity = cmp.Or(c.Identity, string(uuid.NewUUID()))
	c.LeaseDuration = cmp.Or(c.LeaseDuration, 6*time.Second)
	c.NodeGracePeriod = cmp.Or(c.NodeGracePeriod, 4*time.Second)
	c.PodEvictionDelay = cmp.Or(c.PodEvictionDelay, 5*time.Second)
	c.EventTTL = cmp.Or(c.EventTTL, time.Hour)

	programs := map[string][]controller{}
	for _, each := range c.all() {
		program := "kube-controller-manager"
		if each.user == schedulerUser {
			program = "kube-scheduler"
		}
		if c.Controllers == nil || slices.Contains(c.Controllers, each.name) {
			programs[program] = append(programs[program], each)
		}
	}
	running, ctx := errgroup.WithContext(ctx)
	for program, controllers := range programs {
		running.Go(func() error { return c.contend(ctx, program, controllers) })
	}
	<-ctx.Done()
	return running.Wait()
}

func (c Config) contend(ctx context.Context, program string, controllers []controller) error {
	user := "system:" + program
	election := loop.Election{
		Client:   c.Client(user),
		Lease:    loop.Key{Namespace: metav1.NamespaceSystem, Name: program},
		Identity: c.Identity,
		Duration: c.LeaseDuration,
		Logger:   c.Logger,
	}
	// Each term starts with empty caches and queues: all that a controller needs to know is in the API.
	return election.Run(ctx, func(ctx context.Context) error {
		group, err := loop.NewGroup(program, user, c.Client, c.Logger)
		if err != nil {
			return err
		}
		group.Follow(clock.From(ctx))
		for _, each := range controllers {
			group.Add(each.name, each.user, each.setup)
		}
		return group.Run(ctx)
	})
}

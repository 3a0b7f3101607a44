package envtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/reconcile"
	"github.com/minikubeapi/minikube-api/registry"
)

const controllersVariable = "MINIKUBE_API_CONTROLLERS"

// APIServer is the program kube-apiserver, with the controllers that MINIKUBE_API_CONTROLLERS names.
// It runs until ctx ends or its parent dies.
func APIServer(ctx context.Context, args []string, output io.Writer) (err error) {
	var o options
	flags := o.flags(output)
	if run, err := flags.parse(args); !run {
		return err
	}
	o.choosePlugins(flags)
	if o.controllers.Controllers, err = chooseControllers(os.Getenv(controllersVariable)); err != nil {
		return err
	}
	pacer, err := newPacer(os.Getenv(latencyVariable))
	if err != nil {
		return err
	}
	o.api.Intercept = pacer.intercept
	// The port opens first. envtest's next poll then waits for its answer, and not for another 100 ms.
	listener, err := net.Listen("tcp", net.JoinHostPort(o.host, o.port))
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := o.readFiles(); err != nil {
		return err
	}
	return whileParentLives(ctx, func(ctx context.Context) error { return o.serve(ctx, listener) })
}

func chooseControllers(setting string) ([]string, error) {
	names := strings.Fields(strings.ReplaceAll(setting, ",", " "))
	switch strings.Join(names, ",") {
	case "none":
		return nil, nil
	case "all":
		return reconcile.Names(), nil
	}
	for _, name := range names {
		if !slices.Contains(reconcile.Names(), name) {
			return nil, fmt.Errorf("%s: no controller is called %q; give all, none, or some of %s",
				controllersVariable, name, strings.Join(reconcile.Names(), ", "))
		}
	}
	return names, nil
}

func (o *options) serve(ctx context.Context, listener net.Listener) error {
	o.etcd.Logger = zap.NewNop()
	etcd, err := clientv3.New(o.etcd)
	if err != nil {
		return fmt.Errorf("--etcd-servers: %w", err)
	}
	defer etcd.Close()

	token := rand.Text()
	o.api.Etcd, o.api.Name = etcd, "apiserver-"+o.port
	o.api.Tokens[token] = &user.DefaultInfo{Name: user.APIServerUser, Groups: []string{user.SystemPrivilegedGroup}}
	o.api.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	o.controllers.Logger = o.api.Logger
	o.shareKeys()
	api, err := registry.New(ctx, o.api)
	if err != nil {
		return err
	}
	handler := serving.LogPanics(o.api.Logger, api.Handler())
	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return api.Run(ctx) })
	running.Go(func() error { return serving.Serve(ctx, listener, serving.TLS(o.certificate), handler) })
	if len(o.controllers.Controllers) > 0 {
		running.Go(func() error { return o.reconcile(ctx, handler, token) })
	}
	return running.Wait()
}

// shareKeys lets the controllers issue credentials. envtest keeps the key of its own authority to itself, so
// certificates are signed by another, which the server then believes too.
func (o *options) shareKeys() {
	o.controllers.ServiceAccountKey = o.api.ServiceAccountKey
	if slices.Contains(o.controllers.Controllers, "certificate-signer") {
		authority := serving.NewAuthority()
		o.controllers.SigningAuthority, o.api.ClientCAs = authority.Root(), cmp.Or(o.api.ClientCAs, authority.Pool)
		o.api.ClientCAs.AppendCertsFromPEM(authority.PEM)
	}
}

// reconcile runs the controllers in this process, each under its own name by impersonation.
func (o *options) reconcile(ctx context.Context, api http.Handler, token string) error {
	transport := serving.NewLocal(ctx, api)
	defer transport.Wait()
	o.controllers.Identity = o.api.Name // After a restart, the Leases are still its own.
	o.controllers.Client = func(name string) *rest.Config {
		return &rest.Config{
			Host: "https://" + net.JoinHostPort(o.host, o.port), Transport: transport, QPS: -1,
			BearerToken: token, Impersonate: rest.ImpersonationConfig{UserName: name}, WarningHandlerWithContext: rest.NoWarnings{},
		}
	}
	return reconcile.Run(ctx, o.controllers)
}

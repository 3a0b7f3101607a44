package envtest

import (
	"context"
	"fmt"
	"io"
	"net/url"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

// Etcd is the program etcd: one real member, until ctx ends or its parent dies.
func Etcd(ctx context.Context, args []string, output io.Writer) error {
	config := etcd.Config{Members: 1}
	flags := newFlagSet("etcd", output)
	clientURL := flags.String("listen-client-urls", "http://127.0.0.1:2379", "the one http `URL` at which to serve clients")
	flags.StringVar(&config.DataDir, "data-dir", "", "keep the data in `DIR`")
	flags.BoolVar(&config.NoSync, "unsafe-no-fsync", false, "do not wait for the disk")
	flags.Int64Var(&config.QuotaBytes, "quota-backend-bytes", 0, "the size of the database past which writes fail")
	for _, name := range []string{"advertise-client-urls", "listen-peer-urls"} {
		flags.String(name, "", "not needed, since there is one member")
	}
	if run, err := flags.parse(args); !run {
		return err
	}
	address, err := url.Parse(*clientURL)
	if err != nil || address.Scheme != "http" || address.Port() == "" || len(address.Path) > 1 {
		return fmt.Errorf("--listen-client-urls is %q, and must be one URL such as http://127.0.0.1:2379", *clientURL)
	}
	config.ClientAddress = address.Host

	return whileParentLives(ctx, func(ctx context.Context) error {
		cluster, err := etcd.Start(ctx, config)
		if err != nil {
			return err
		}
		<-ctx.Done()
		return cluster.Close()
	})
}

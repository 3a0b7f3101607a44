package envtest

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/tls"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apiserver/pkg/authentication/user"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/minikubeapi/minikube-api/reconcile"
	"github.com/minikubeapi/minikube-api/registry"
)

// options are kube-apiserver's flags, and then what the files that they name hold.
type options struct {
	api         registry.Config
	controllers reconcile.Config
	etcd        clientv3.Config
	host, port  string
	certificate tls.Certificate

	certDir, certFile, keyFile              string
	clientCAFile, signingKeyFile, tokenFile string
	etcdFiles                               transport.TLSInfo
}

func (o *options) flags(output io.Writer) flagSet {
	f := newFlagSet("kube-apiserver", output)
	f.StringVar(&o.host, "bind-address", "127.0.0.1", "listen on this `ADDRESS`")
	f.StringVar(&o.port, "secure-port", "6443", "listen on this `PORT`")
	f.StringVar(&o.certDir, "cert-dir", "", "serve apiserver.crt and apiserver.key from `DIR`")
	f.StringVar(&o.certFile, "tls-cert-file", "", "serve the certificate in `FILE` instead")
	f.StringVar(&o.keyFile, "tls-private-key-file", "", "the `FILE` with that certificate's key")

	f.StringSliceVar(&o.etcd.Endpoints, "etcd-servers", nil, "etcd's `URLS`")
	f.StringVar(&o.etcdFiles.TrustedCAFile, "etcd-cafile", "", "trust etcd by the authority in `FILE`")
	f.StringVar(&o.etcdFiles.CertFile, "etcd-certfile", "", "show etcd the certificate in `FILE`")
	f.StringVar(&o.etcdFiles.KeyFile, "etcd-keyfile", "", "the `FILE` with that certificate's key")
	f.DurationVar(&o.api.CompactionInterval, "etcd-compaction-interval", 0, "time between compactions of etcd's history")

	f.StringVar(&o.clientCAFile, "client-ca-file", "", "believe client certificates signed by the authority in `FILE`")
	f.StringVar(&o.tokenFile, "token-auth-file", "", "believe the tokens in `FILE`: token,user,uid,\"group,group\"")
	f.StringVar(&o.api.ServiceAccountIssuer, "service-account-issuer", "", "the `URL` that tokens name as their issuer")
	f.StringVar(&o.signingKeyFile, "service-account-signing-key-file", "", "sign and check tokens with the key in `FILE`")
	f.String("service-account-key-file", "", "not needed, since the signing key checks tokens too")
	f.Func("authorization-mode", "RBAC or AlwaysAllow (default RBAC)", func(modes string) error {
		for mode := range strings.SplitSeq(modes, ",") {
			if o.api.AllowAll = o.api.AllowAll || mode == "AlwaysAllow"; mode != "AlwaysAllow" && mode != "RBAC" {
				f.ignore("--authorization-mode=" + mode)
			}
		}
		return nil
	})

	f.Func("service-cluster-ip-range", "the IPv4 `CIDR` of cluster IPs", func(ranges string) (err error) {
		first, second, dual := strings.Cut(ranges, ",")
		if dual {
			f.ignore("the second range, " + second)
		}
		o.api.ServiceCIDR, err = netip.ParsePrefix(first)
		return err
	})
	f.IntVar(&o.api.MaxRequestsInflight, "max-requests-inflight", 0, "reads to work on at once")
	f.IntVar(&o.api.MaxMutatingRequestsInflight, "max-mutating-requests-inflight", 0, "writes to work on at once")
	f.StringToStringVar(&o.api.WebhookServices, "webhook-service", nil, "where a webhook's Service listens, as `NAMESPACE/NAME=HOST:PORT`")
	f.onlyAs("allow-privileged", "true", "always true")
	f.StringSliceVar(&o.api.EnableAdmissionPlugins, "enable-admission-plugins", nil, "admission plugins to add, as `NAMES` with commas")
	f.StringSliceVar(&o.api.DisableAdmissionPlugins, "disable-admission-plugins", nil, "default admission plugins to leave out, as `NAMES` with commas")
	return f
}

// choosePlugins starts from kube-apiserver's own default, which has ServiceAccount: it is envtest that disables it.
func (o *options) choosePlugins(f flagSet) {
	o.api.EnableAdmissionPlugins = slices.DeleteFunc(o.api.EnableAdmissionPlugins, func(name string) bool {
		absent := !slices.Contains(registry.AdmissionPlugins(), name)
		if absent {
			f.ignore("--enable-admission-plugins=" + name)
		}
		return absent
	})
	if !slices.Contains(o.api.DisableAdmissionPlugins, "ServiceAccount") {
		o.api.EnableAdmissionPlugins = append(o.api.EnableAdmissionPlugins, "ServiceAccount")
	}
}

func (o *options) readFiles() (err error) {
	certFile := cmp.Or(o.certFile, filepath.Join(o.certDir, "apiserver.crt"))
	if o.certificate, err = tls.LoadX509KeyPair(certFile, cmp.Or(o.keyFile, filepath.Join(o.certDir, "apiserver.key"))); err != nil {
		return fmt.Errorf("the serving certificate, from --cert-dir or --tls-cert-file: %w", err)
	}
	if o.controllers.RootCA, err = os.ReadFile(certFile); err != nil {
		return err
	}
	if o.clientCAFile != "" {
		if o.api.ClientCAs, err = certutil.NewPool(o.clientCAFile); err != nil {
			return fmt.Errorf("--client-ca-file: %w", err)
		}
	}
	if o.signingKeyFile != "" {
		key, err := keyutil.PrivateKeyFromFile(o.signingKeyFile)
		if err != nil {
			return fmt.Errorf("--service-account-signing-key-file: %w", err)
		}
		o.api.ServiceAccountKey, _ = key.(crypto.Signer)
	}
	if o.etcdFiles.TrustedCAFile != "" || !o.etcdFiles.Empty() {
		if o.etcd.TLS, err = o.etcdFiles.ClientConfig(); err != nil {
			return fmt.Errorf("the TLS files for etcd: %w", err)
		}
	}
	if o.api.Tokens, err = readTokens(o.tokenFile); err != nil {
		return fmt.Errorf("--token-auth-file: %w", err)
	}
	return nil
}

func readTokens(path string) (map[string]user.Info, error) {
	tokens := map[string]user.Info{}
	if path == "" {
		return tokens, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(string(bytes.TrimPrefix(data, []byte("\uFEFF"))), "\n") {
		cells, err := csv.NewReader(strings.NewReader(strings.TrimSpace(line))).Read()
		if errors.Is(err, io.EOF) {
			continue
		}
		if err != nil || len(cells) < 3 || slices.Contains(cells[:2], "") {
			return nil, fmt.Errorf(`line %d of %s is not token,user,uid or token,user,uid,"group,group"`, i+1, path)
		}
		who := &user.DefaultInfo{Name: cells[1], UID: cells[2]}
		if len(cells) > 3 {
			who.Groups = strings.Split(cells[3], ",")
		}
		tokens[cells[0]] = who
	}
	return tokens, nil
}

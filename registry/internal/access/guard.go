package access

import (
	"cmp"
	"crypto"
	"crypto/x509"

	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Config says whom a server trusts, and how much it takes on at once.
type Config struct {
	Store   *store.Store
	Metrics *metrics.Metrics

	ClientCAs            *x509.CertPool       // if nil, client certificates are ignored
	Tokens               map[string]user.Info // by bearer token
	ServiceAccountKey    crypto.Signer        // RSA or ECDSA; if nil, no tokens are issued
	ServiceAccountIssuer string

	// AllowAll lets every authenticated user do anything.
	AllowAll bool

	// The sum of these is the server's seats. They default to 400 and 200.
	MaxRequestsInflight, MaxMutatingRequestsInflight int
}

// Guard stands in front of one server's handlers.
type Guard struct {
	store        *store.Store
	certificates *certificates
	tokens       map[string]user.Info
	accounts     *accounts
	policy       *policy
	flows        *flows
}

// New returns a guard, which reads its roles and FlowSchemas when it first needs them.
func New(c Config) *Guard {
	tokens := make(map[string]user.Info, len(c.Tokens))
	for token, who := range c.Tokens {
		tokens[token] = authenticated(who)
	}
	return &Guard{
		store:        c.Store,
		certificates: newCertificates(c.ClientCAs),
		tokens:       tokens,
		accounts:     newAccounts(c.Store, c.ServiceAccountKey, cmp.Or(c.ServiceAccountIssuer, defaultIssuer)),
		policy:       newPolicy(c.Store, c.AllowAll),
		flows:        newFlows(c.Store, c.Metrics, cmp.Or(c.MaxRequestsInflight, 400)+cmp.Or(c.MaxMutatingRequestsInflight, 200)),
	}
}

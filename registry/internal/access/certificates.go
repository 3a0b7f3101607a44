package access

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/utils/lru"
)

// certificates knows users by their client certificate: the common name is the user, and the
// organizations are the groups. Nothing can revoke one; it holds until it expires.
type certificates struct {
	authorities *x509.CertPool
	// All requests on a connection share one *x509.Certificate, so its signature is checked once.
	verified *lru.Cache
}

type certified struct {
	who   user.Info
	until time.Time
}

func newCertificates(authorities *x509.CertPool) *certificates {
	return &certificates{authorities: authorities, verified: lru.New(rememberedCredentials)}
}

// identify returns neither a user nor an error if there is no certificate.
func (c *certificates) identify(connection *tls.ConnectionState) (user.Info, error) {
	if c.authorities == nil || connection == nil || len(connection.PeerCertificates) == 0 {
		return nil, nil
	}
	leaf := connection.PeerCertificates[0]
	if known, found := c.verified.Get(leaf); found && time.Now().Before(known.(certified).until) {
		return known.(certified).who, nil
	}
	result, err := c.verify(leaf, connection.PeerCertificates[1:])
	if err != nil {
		return nil, err
	}
	c.verified.Add(leaf, result)
	return result.who, nil
}

func (c *certificates) verify(leaf *x509.Certificate, intermediates []*x509.Certificate) (certified, error) {
	options := x509.VerifyOptions{
		Roots: c.authorities, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	for _, intermediate := range intermediates {
		options.Intermediates.AddCert(intermediate)
	}
	chains, err := leaf.Verify(options)
	if err != nil {
		return certified{}, err
	}
	if leaf.Subject.CommonName == "" {
		return certified{}, errors.New("the certificate names no user")
	}
	firstToExpire := slices.MinFunc(chains[0], func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	return certified{until: firstToExpire.NotAfter, who: authenticated(&user.DefaultInfo{
		Name:   leaf.Subject.CommonName,
		Groups: leaf.Subject.Organization,
		Extra:  map[string][]string{user.CredentialIDKey: {fmt.Sprintf("X509SHA256=%x", sha256.Sum256(leaf.Raw))}},
	})}, nil
}

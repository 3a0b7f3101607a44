package serving

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Authority signs the certificates of one cluster. Its keys are ECDSA, which every client accepts and which
// take microseconds to make, where RSA's take most of a second.
type Authority struct {
	PEM  []byte // the certificate that clients trust
	Pool *x509.CertPool

	certificate *x509.Certificate
	key         crypto.PrivateKey
}

// Credentials are a certificate and its key, in PEM.
type Credentials struct{ Certificate, Key []byte }

// NewRoot makes the credentials of a new Authority.
func NewRoot() Credentials {
	key := NewKey()
	root := valid(x509.Certificate{
		Subject:  pkix.Name{CommonName: "minikube-api"},
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		IsCA:     true, BasicConstraintsValid: true,
	})
	return Credentials{encode("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, root, root, key.Public(), key))), EncodeKey(key)}
}

// NewAuthority makes one whose root lives only in memory.
func NewAuthority() *Authority { return must(LoadAuthority(NewRoot())) }

// LoadAuthority returns the Authority that signs with a root.
func LoadAuthority(root Credentials) (*Authority, error) {
	pair, err := root.Pair()
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(pair.Certificate[0])
	if err != nil {
		return nil, err
	}
	a := &Authority{PEM: root.Certificate, Pool: x509.NewCertPool(), certificate: certificate, key: pair.PrivateKey}
	a.Pool.AddCert(certificate)
	return a, nil
}

// Root returns the authority's own certificate and key, for whoever else is to sign in its name.
func (a *Authority) Root() *tls.Certificate {
	return &tls.Certificate{Certificate: [][]byte{a.certificate.Raw}, PrivateKey: a.key}
}

// NewKey makes a private key.
func NewKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// EncodeKey returns a key from NewKey in PEM.
func EncodeKey(key *ecdsa.PrivateKey) []byte {
	return encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

// Server issues a certificate for loopback and for the given names and addresses.
func (a *Authority) Server(hosts ...string) (Credentials, error) {
	template := x509.Certificate{
		Subject:     pkix.Name{CommonName: "minikube-api server"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range append([]string{"localhost", "127.0.0.1", "::1"}, hosts...) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return a.issue(template)
}

// Client issues a certificate that Kubernetes reads as a user and their groups.
func (a *Authority) Client(user string, groups ...string) (Credentials, error) {
	return a.issue(x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

func (a *Authority) issue(template x509.Certificate) (Credentials, error) {
	key := NewKey()
	template.KeyUsage = x509.KeyUsageDigitalSignature
	signed, err := x509.CreateCertificate(rand.Reader, valid(template), a.certificate, key.Public(), a.key)
	if err != nil {
		return Credentials{}, err
	}
	return Credentials{encode("CERTIFICATE", signed), EncodeKey(key)}, nil
}

// Pair returns the credentials as package tls takes them.
func (c Credentials) Pair() (tls.Certificate, error) { return tls.X509KeyPair(c.Certificate, c.Key) }

// valid starts a certificate's life an hour ago, for clocks that differ.
func valid(template x509.Certificate) *x509.Certificate {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(10, 0, 0)
	return &template
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// must is for calls whose input is fixed here. They could fail only for want of randomness, and crypto/rand
// never returns an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

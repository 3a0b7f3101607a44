package credentials

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

type request = certificatesv1.CertificateSigningRequest

const (
	longestLife = 365 * 24 * time.Hour
	backdate    = 5 * time.Minute // for clocks that differ
)

// purposes holds the signers that every cluster has, and the one purpose for which each signs.
var purposes = map[string]certificatesv1.KeyUsage{
	certificatesv1.KubeAPIServerClientSignerName:        certificatesv1.UsageClientAuth,
	certificatesv1.KubeAPIServerClientKubeletSignerName: certificatesv1.UsageClientAuth,
	certificatesv1.KubeletServingSignerName:             certificatesv1.UsageServerAuth,
}

// Signer issues a certificate for each approved request to one of those signers. Without an authority it does nothing.
func Signer(authority *tls.Certificate) func(*loop.Controller) loop.Reconciler {
	return func(c *loop.Controller) loop.Reconciler {
		requests := loop.Watch(c, loop.Self[*request])
		return func(ctx context.Context, key loop.Key) error {
			csr, found := requests.Get(key)
			if !found || authority == nil || purposes[csr.Spec.SignerName] == "" || !awaitsSigning(csr) {
				return nil
			}
			csr = csr.DeepCopy()
			var err error
			if csr.Status.Certificate, err = sign(&csr.Spec, authority); err != nil {
				csr.Status.Conditions = append(csr.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
					Type: certificatesv1.CertificateFailed, Status: corev1.ConditionTrue, LastUpdateTime: c.Clock().Stamp(),
					Reason: "SignerValidationFailure", Message: err.Error(),
				})
			}
			return objects.UpdateStatus(ctx, requests, c.Client().CertificatesV1().CertificateSigningRequests().UpdateStatus, csr)
		}
	}
}

func awaitsSigning(csr *request) bool {
	has := func(wanted certificatesv1.RequestConditionType) bool {
		return slices.ContainsFunc(csr.Status.Conditions, func(c certificatesv1.CertificateSigningRequestCondition) bool { return c.Type == wanted })
	}
	return len(csr.Status.Certificate) == 0 &&
		has(certificatesv1.CertificateApproved) && !has(certificatesv1.CertificateDenied) && !has(certificatesv1.CertificateFailed)
}

// sign takes the subject, the names and the key from the request, and no extension: nobody can ask to be an authority.
func sign(spec *certificatesv1.CertificateSigningRequestSpec, authority *tls.Certificate) ([]byte, error) {
	block, _ := pem.Decode(spec.Request)
	if block == nil {
		return nil, errors.New("the request is not PEM")
	}
	asked, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return nil, err
	}
	root, err := x509.ParseCertificate(authority.Certificate[0])
	if err != nil {
		return nil, err
	}
	life := longestLife
	if spec.ExpirationSeconds != nil {
		life = min(life, objects.Seconds(*spec.ExpirationSeconds))
	}
	certificate := &x509.Certificate{
		Subject: asked.Subject, DNSNames: asked.DNSNames, IPAddresses: asked.IPAddresses, EmailAddresses: asked.EmailAddresses, URIs: asked.URIs,
		NotBefore: time.Now().Add(-backdate), NotAfter: time.Now().Add(min(life, time.Until(root.NotAfter))), BasicConstraintsValid: true,
	}
	if err := errors.Join(setUsages(certificate, spec), checkNode(asked, spec.SignerName)); err != nil {
		return nil, err
	}
	signed, err := x509.CreateCertificate(rand.Reader, certificate, root, asked.PublicKey, authority.PrivateKey)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), nil
}

func setUsages(certificate *x509.Certificate, spec *certificatesv1.CertificateSigningRequestSpec) error {
	purpose := purposes[spec.SignerName]
	if !slices.Contains(spec.Usages, purpose) {
		return fmt.Errorf("missing required usage for this signer: %s", purpose)
	}
	certificate.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	if purpose == certificatesv1.UsageServerAuth {
		certificate.ExtKeyUsage[0] = x509.ExtKeyUsageServerAuth
	}
	for _, usage := range spec.Usages {
		switch usage {
		case purpose:
		case certificatesv1.UsageDigitalSignature:
			certificate.KeyUsage |= x509.KeyUsageDigitalSignature
		case certificatesv1.UsageKeyEncipherment:
			certificate.KeyUsage |= x509.KeyUsageKeyEncipherment
		default:
			return fmt.Errorf("invalid usage for this signer: %s", usage)
		}
	}
	if spec.SignerName != certificatesv1.KubeAPIServerClientSignerName && certificate.KeyUsage&x509.KeyUsageDigitalSignature == 0 {
		return fmt.Errorf("missing required usage for this signer: %s", certificatesv1.UsageDigitalSignature)
	}
	return nil
}

// checkNode keeps the two signers for kubelets from vouching for anything but a node.
func checkNode(asked *x509.CertificateRequest, signer string) error {
	serving, addresses := signer == certificatesv1.KubeletServingSignerName, len(asked.DNSNames)+len(asked.IPAddresses)
	switch {
	case signer == certificatesv1.KubeAPIServerClientSignerName:
		return nil
	case !slices.Equal(asked.Subject.Organization, []string{user.NodesGroup}) || !strings.HasPrefix(asked.Subject.CommonName, "system:node:"):
		return errors.New("the subject must be system:node:NAME, in the one organization system:nodes")
	case serving && addresses == 0:
		return errors.New("a serving certificate needs a DNS name or an IP address")
	case len(asked.EmailAddresses)+len(asked.URIs) > 0, !serving && addresses > 0:
		return errors.New("the request has alternative names of a sort that this signer does not allow")
	}
	return nil
}

package admission

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// To approve or sign a CertificateSigningRequest takes a permission on its signer, which is in the body and so
// out of authorization's sight.

func guardApproval(c Config) plugin {
	return func(ctx context.Context, r *Request) error {
		if old, is := r.Old.(*certificatesv1.CertificateSigningRequest); is && r.Subresource == "approval" {
			return checkSigner(ctx, c, r, "approve", old.Spec.SignerName)
		}
		return nil
	}
}

func guardSigning(c Config) plugin {
	return func(ctx context.Context, r *Request) error {
		csr, is := r.Object.(*certificatesv1.CertificateSigningRequest)
		if !is || r.Subresource != "status" {
			return nil
		}
		if old := r.Old.(*certificatesv1.CertificateSigningRequest); !equality.Semantic.DeepEqual(csr.Status, old.Status) {
			return checkSigner(ctx, c, r, "sign", old.Spec.SignerName)
		}
		return nil
	}
}

func checkSigner(ctx context.Context, c Config, r *Request, verb, signer string) error {
	domain, _, _ := strings.Cut(signer, "/")
	for _, name := range []string{signer, domain + "/*"} {
		if c.allows(ctx, authorizer.AttributesRecord{Verb: verb, APIGroup: certificatesv1.GroupName, Resource: "signers", Name: name}) {
			return nil
		}
	}
	return r.forbidden("user not permitted to %s requests with signerName %q", verb, signer)
}

// restrictSubject lets nobody ask for a certificate that would put them above RBAC, and could never be revoked.
func restrictSubject(_ context.Context, r *Request) error {
	csr, is := created[*certificatesv1.CertificateSigningRequest](r)
	if is && csr.Spec.SignerName == certificatesv1.KubeAPIServerClientSignerName && asksForMasters(csr) {
		return r.forbidden("use of %s signer with system:masters group is not allowed", csr.Spec.SignerName)
	}
	return nil
}

func asksForMasters(csr *certificatesv1.CertificateSigningRequest) bool {
	block, _ := pem.Decode(csr.Spec.Request)
	if block == nil {
		return false
	}
	parsed, err := x509.ParseCertificateRequest(block.Bytes)
	return err == nil && slices.Contains(parsed.Subject.Organization, user.SystemPrivilegedGroup)
}

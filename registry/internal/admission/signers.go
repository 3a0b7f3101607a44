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
	"k8s.io/apiserver/pkg/endpoints/request"
)

// guardSigners protects CertificateSigningRequests. To approve or sign one takes a permission on its
// signer, which is in the body and so out of authorization's sight.
func guardSigners(authz authorizer.Authorizer) plugin {
	return func(ctx context.Context, r *Request) error {
		csr, is := r.Object.(*certificatesv1.CertificateSigningRequest)
		if !is {
			return nil
		}
		old, _ := r.Old.(*certificatesv1.CertificateSigningRequest)
		var verb string
		switch {
		case old == nil && csr.Spec.SignerName == certificatesv1.KubeAPIServerClientSignerName && asksForMasters(csr):
			return r.forbidden("use of %s signer with system:masters group is not allowed", csr.Spec.SignerName)
		case r.Subresource == "approval":
			verb = "approve"
		case r.Subresource == "status" && !equality.Semantic.DeepEqual(csr.Status, old.Status):
			verb = "sign"
		default:
			return nil
		}
		who, _ := request.UserFrom(ctx)
		domain, _, _ := strings.Cut(old.Spec.SignerName, "/")
		for _, signer := range []string{old.Spec.SignerName, domain + "/*"} {
			if decision, _, err := authz.Authorize(ctx, authorizer.AttributesRecord{
				User: who, Verb: verb, ResourceRequest: true, APIGroup: certificatesv1.GroupName, Resource: "signers", Name: signer,
			}); err != nil || decision == authorizer.DecisionAllow {
				return err
			}
		}
		return r.forbidden("user not permitted to %s requests with signerName %q", verb, old.Spec.SignerName)
	}
}

func asksForMasters(csr *certificatesv1.CertificateSigningRequest) bool {
	block, _ := pem.Decode(csr.Spec.Request)
	if block == nil {
		return false
	}
	parsed, err := x509.ParseCertificateRequest(block.Bytes)
	return err == nil && slices.Contains(parsed.Subject.Organization, user.SystemPrivilegedGroup)
}

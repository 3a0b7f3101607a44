package kinds

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/util/cert"
)

type signingRequest = certificatesv1.CertificateSigningRequest

// A signing request has three authors, each with a route and so a permission of its own:
// someone asks, someone approves through /approval, and a signer answers through /status.
func certificateSigningRequestKind() *Kind {
	kind := Definition[*signingRequest]{
		Version: certificatesv1.SchemeGroupVersion, Resource: "certificatesigningrequests", ShortNames: []string{"csr"}, ClusterWide: true,
		Name: anyPathSegment,
		Prepare: func(r, old *signingRequest) {
			if old != nil {
				r.Spec = old.Spec
			}
		},
		ValidateCreate: validateSigningRequest,
		Status:         &Part[*signingRequest]{Prepare: timeConditions, Validate: validateSigning},
		Parts: map[string]Part[*signingRequest]{"approval": {
			Prepare: func(r, old *signingRequest) {
				r.Spec, r.Status.Certificate = old.Spec, old.Status.Certificate
				timeConditions(r, old)
			},
			Validate: validateVerdict, Ignores: []string{"spec"},
		}},
		Fields:  func(r *signingRequest) fields.Set { return fields.Set{"spec.signerName": r.Spec.SignerName} },
		Columns: []string{"Name", "Age", "SignerName", "Requestor", "RequestedDuration", "Condition"}, Cells: signingRequestCells,
	}.Kind()
	prepare := kind.Prepare
	kind.Prepare = func(ctx context.Context, obj, old Object) {
		recordRequester(ctx, &obj.(*signingRequest).Spec)
		prepare(ctx, obj, old)
	}
	return kind
}

// recordRequester tells the approver who really asked, whatever the request claims.
func recordRequester(ctx context.Context, spec *certificatesv1.CertificateSigningRequestSpec) {
	spec.Username, spec.UID, spec.Groups, spec.Extra = "", "", nil, nil
	if user, found := request.UserFrom(ctx); found {
		spec.Username, spec.UID, spec.Groups = user.GetName(), user.GetUID(), user.GetGroups()
		for key, values := range user.GetExtra() {
			fillMissing(&spec.Extra, map[string]certificatesv1.ExtraValue{key: values})
		}
	}
}

func validateSigningRequest(at place, r *signingRequest) {
	at, spec := at.child("spec"), &r.Spec
	if err := checkSigningRequest(spec.Request); err != nil {
		at.child("request").invalid("", err.Error())
	}
	needsSome(at.child("usages"), spec.Usages)
	allUnique(at.child("usages"), spec.Usages)
	for at, usage := range each(at.child("usages"), spec.Usages) {
		oneOf(at, *usage, "any", "cert sign", "client auth", "code signing", "content commitment", "crl sign", "data encipherment",
			"decipher only", "digital signature", "email protection", "encipher only", "ipsec end system", "ipsec tunnel", "ipsec user",
			"key agreement", "key encipherment", "microsoft sgc", "netscape sgc", "ocsp signing", "s/mime", "server auth", "signing", "timestamping")
	}
	atLeast(at.child("expirationSeconds"), spec.ExpirationSeconds, 600)
	at.child("signerName").needs(spec.SignerName)
	if spec.SignerName != "" && strings.Count(spec.SignerName, "/") != 1 {
		at.child("signerName").invalid(spec.SignerName, "must be a domain and a path, such as example.com/signer")
	}
}

func checkSigningRequest(data []byte) error {
	block, _ := pem.Decode(data)
	if block == nil || block.Type != "CERTIFICATE REQUEST" {
		return errors.New("PEM block type must be CERTIFICATE REQUEST")
	}
	parsed, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return err
	}
	return parsed.CheckSignature()
}

func timeConditions(r, _ *signingRequest) {
	for i := range r.Status.Conditions {
		fill(&r.Status.Conditions[i].LastUpdateTime, now())
		fill(&r.Status.Conditions[i].LastTransitionTime, now())
	}
}

func verdicts(r *signingRequest) (found []string) {
	for _, verdict := range []certificatesv1.RequestConditionType{certificatesv1.CertificateApproved, certificatesv1.CertificateDenied} {
		if hasSigningCondition(r, verdict) {
			found = append(found, string(verdict))
		}
	}
	return found
}

func hasSigningCondition(r *signingRequest, condition certificatesv1.RequestConditionType) bool {
	return slices.ContainsFunc(r.Status.Conditions, func(c certificatesv1.CertificateSigningRequestCondition) bool { return c.Type == condition })
}

func validateVerdict(at place, r, old *signingRequest) {
	at = at.child("status", "conditions")
	for at, condition := range each(at, r.Status.Conditions) {
		if slices.Contains(verdicts(r), string(condition.Type)) {
			needsOneOf(at.child("status"), condition.Status, "True")
		}
	}
	if len(verdicts(r)) > 1 {
		at.invalid(verdicts(r), "Approved and Denied conditions are mutually exclusive")
	} else {
		at.forbiddenIf(!startsWith(verdicts(r), verdicts(old)), "a verdict may not be taken back")
	}
}

func validateSigning(at place, r, old *signingRequest) {
	at.child("status", "conditions").forbiddenIf(!slices.Equal(verdicts(r), verdicts(old)), "a verdict is given through the approval subresource")
	if len(old.Status.Certificate) > 0 {
		at.child("status", "certificate").frozen(r.Status.Certificate, old.Status.Certificate)
	} else if _, err := cert.ParseCertsPEM(r.Status.Certificate); err != nil && len(r.Status.Certificate) > 0 {
		at.child("status", "certificate").invalid("<certificate data>", "must be certificates in PEM")
	}
}

func signingRequestCells(r *signingRequest) []any {
	lifetime, states := "<none>", verdicts(r)
	if seconds := r.Spec.ExpirationSeconds; seconds != nil {
		lifetime = duration.HumanDuration(time.Duration(*seconds) * time.Second)
	}
	if len(states) == 0 {
		states = []string{"Pending"}
	}
	if hasSigningCondition(r, certificatesv1.CertificateFailed) {
		states = append(states, "Failed")
	}
	if len(r.Status.Certificate) > 0 {
		states = append(states, "Issued")
	}
	return []any{r.Name, age(r), orNone(r.Spec.SignerName), r.Spec.Username, lifetime, commas(states)}
}

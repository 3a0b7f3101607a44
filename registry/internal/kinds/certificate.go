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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/util/cert"
)

type (
	signingRequest   = certificatesv1.CertificateSigningRequest
	signingCondition = certificatesv1.CertificateSigningRequestCondition
)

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
		Status:         &Part[*signingRequest]{Prepare: prepareSigning, Stamp: timeConditions, Validate: validateSigning},
		Parts: map[string]Part[*signingRequest]{"approval": {
			Prepare: func(r, old *signingRequest) {
				r.Spec, r.Status.Certificate = old.Spec, old.Status.Certificate
			},
			Stamp: timeConditions, Validate: validateVerdict, Ignores: []string{"spec"},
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
	validateSignerName(at.child("signerName"), spec.SignerName)
}

func validateSignerName(at place, name string) {
	domain, path, _ := strings.Cut(name, "/")
	switch {
	case name == "":
		at.required("")
		return
	case name == "kubernetes.io/legacy-unknown":
		at.invalid(name, "was only for a version that is no longer served")
	case strings.Count(name, "/") != 1:
		at.invalid(name, "must be a domain and a path, such as example.com/signer")
		return
	}
	if len(domain) > 253 || len(name) > 571 {
		at.tooLong(571)
	}
	if !strings.Contains(domain, ".") {
		at.invalid(name, "must begin with a domain of at least two parts")
	}
	for label := range strings.SplitSeq(domain, ".") {
		at.problems(name, dnsLabel(label))
	}
	for part := range strings.SplitSeq(path, ".") {
		at.problems(name, dnsSubdomain(part))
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

// timeConditions fills in the times that are missing. A condition whose status stays keeps its time of transition.
func timeConditions(r, old *signingRequest, now metav1.Time) {
	for i := range r.Status.Conditions {
		c := &r.Status.Conditions[i]
		if was := signingConditions(old, c.Type); c.LastTransitionTime.IsZero() && len(was) > 0 && was[0].Status == c.Status {
			c.LastTransitionTime = was[0].LastTransitionTime
		}
		for _, at := range []*metav1.Time{&c.LastUpdateTime, &c.LastTransitionTime} {
			if at.IsZero() {
				*at = now
			}
		}
	}
}

// prepareSigning lets no signer give a verdict, or change one.
func prepareSigning(r, old *signingRequest) {
	for _, verdict := range []certificatesv1.RequestConditionType{certificatesv1.CertificateApproved, certificatesv1.CertificateDenied} {
		if was := signingConditions(old, verdict); len(was) == 1 && len(signingConditions(r, verdict)) == 1 {
			r.Status.Conditions[slices.IndexFunc(r.Status.Conditions, func(c signingCondition) bool { return c.Type == verdict })] = was[0]
		}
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

func signingConditions(r *signingRequest, of certificatesv1.RequestConditionType) []signingCondition {
	return slices.DeleteFunc(slices.Clone(r.Status.Conditions), func(c signingCondition) bool { return c.Type != of })
}

func hasSigningCondition(r *signingRequest, of certificatesv1.RequestConditionType) bool {
	return len(signingConditions(r, of)) > 0
}

// outcomes are the conditions that, once there, are true for good.
var outcomes = []certificatesv1.RequestConditionType{certificatesv1.CertificateApproved, certificatesv1.CertificateDenied, certificatesv1.CertificateFailed}

func validateVerdict(at place, r, old *signingRequest) {
	at = at.child("status", "conditions")
	seen := sets.New[certificatesv1.RequestConditionType]()
	for at, c := range each(at, r.Status.Conditions) {
		at.child("type").needs(string(c.Type))
		unique(at.child("type"), c.Type, seen)
		if slices.Contains(outcomes, c.Type) {
			needsOneOf(at.child("status"), c.Status, "True")
		} else {
			needsOneOf(at.child("status"), c.Status, "False", "True", "Unknown")
		}
		if slices.Contains(outcomes[:2], c.Type) && seen.HasAll(outcomes[:2]...) {
			at.root().child("status", "conditions").invalid(c.Type, "Approved and Denied conditions are mutually exclusive")
		}
	}
	for _, outcome := range outcomes {
		at.forbiddenIf(hasSigningCondition(old, outcome) && !seen.Has(outcome), "the condition "+string(outcome)+" may not be removed")
	}
}

func validateSigning(at place, r, old *signingRequest) {
	validateVerdict(at, r, old)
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

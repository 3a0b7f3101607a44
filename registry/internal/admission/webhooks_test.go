package admission_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	notes        = inDefault + "/configmaps"
	registration = "/apis/admissionregistration.k8s.io/v1/"
	onNotes      = `[{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE, DELETE]}]`
)

// review is a webhook whose path says what it does.
func review(w http.ResponseWriter, r *http.Request) {
	var question admissionv1.AdmissionReview
	var note struct{ Data map[string]string }
	_ = json.NewDecoder(r.Body).Decode(&question)
	_ = json.Unmarshal(question.Request.Object.Raw, &note)
	answer := &admissionv1.AdmissionResponse{UID: question.Request.UID, Allowed: true}
	switch action, letter, _ := strings.Cut(r.URL.Path[1:], "/"); action {
	case "sign":
		answer.PatchType = new(admissionv1.PatchTypeJSONPatch)
		answer.Patch = fmt.Appendf(nil, `[{"op":"add","path":"/data","value":{"by":%q}}]`, note.Data["by"]+letter)
	case "warn":
		answer.Warnings = []string{fmt.Sprint(question.Request.Operation, " by ", question.Request.UserInfo.Username, ", dry ", *question.Request.DryRun)}
	case "deny":
		answer.Allowed, answer.Result = false, &metav1.Status{Code: http.StatusForbidden, Message: "signed " + note.Data["by"]}
	case "hang":
		<-r.Context().Done()
	case "stray":
		answer.UID = "another"
	}
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: question.TypeMeta, Response: answer})
}

type hooked struct {
	*apitest.Server
	webhook *apitest.Webhook
}

func withWebhook(t *testing.T) hooked {
	t.Parallel()
	webhook := apitest.NewWebhook(t, http.HandlerFunc(review))
	services := map[string]string{"default/hook": webhook.Listener.Addr().String()}
	return hooked{apitest.New(t, registry.Config{WebhookServices: services}), webhook}
}

func (h hooked) at(path string) string {
	return fmt.Sprintf("clientConfig: {url: %q, caBundle: %q}", h.webhook.URL+path, h.webhook.CABundle)
}

// configure applies a Mutating or Validating configuration with one webhook on ConfigMaps.
func (h hooked) configure(kind, name, fields string) {
	h.Expect("APPLY "+registration+strings.ToLower(kind)+"webhookconfigurations/"+name+"?fieldManager=test", fmt.Sprintf(
		`{apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration, metadata: {name: %s}, webhooks: [{
			name: %[2]s.example.com, admissionReviewVersions: [v1], sideEffects: None, rules: %s, %s}]}`, kind, name, onNotes, fields), 201)
}

func TestMutationsComeInOrderAndAreValidated(t *testing.T) {
	h := withWebhook(t)
	h.configure("Mutating", "b", h.at("/sign/b"))
	h.configure("Mutating", "a", h.at("/sign/a")+", reinvocationPolicy: IfNeeded")
	h.Expect("POST "+notes, "metadata: {name: first}", 201, `"by":"aba"`)
	h.configure("Validating", "c", h.at("/deny"))
	h.Expect("POST "+notes, "metadata: {name: second}", 403, `admission webhook \"c.example.com\" denied the request: signed aba`)
	h.Expect("GET "+notes+"/second", "", 404)
}

func TestAWebhookHearsOfTheRequestAndMayWarn(t *testing.T) {
	h := withWebhook(t)
	h.configure("Validating", "a", h.at("/warn"))
	h.Expect("POST "+notes+"?dryRun=All", "metadata: {name: a}", 201, "CREATE by admin, dry true")
	h.Expect("POST "+notes, "metadata: {name: a}", 201, "CREATE by admin, dry false")
	h.Expect("MERGE "+notes+"/a", "data: {k: v}", 200, "UPDATE by admin")
	h.Expect("DELETE "+notes+"/a", "", 200, "DELETE by admin")
	h.Expect("POST "+inDefault+"/secrets", "metadata: {name: a}", 201, "!by admin")
}

func TestSelectorsAndConditionsChooseRequests(t *testing.T) {
	h := withWebhook(t)
	h.configure("Validating", "a", h.at("/deny")+`, objectSelector: {matchLabels: {check: me}},
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}},
		matchConditions: [{name: named, expression: 'object.metadata.name != "spared"'}]`)
	h.Expect("POST "+notes, "metadata: {name: a, labels: {check: me}}", 403)
	h.Expect("POST "+notes, "metadata: {name: a}", 201)
	h.Expect("MERGE "+notes+"/a", "metadata: {labels: {check: me}}", 403)
	h.Expect("POST "+notes, "metadata: {name: spared, labels: {check: me}}", 201)
	h.Expect("POST /api/v1/namespaces/kube-public/configmaps", "metadata: {name: a, labels: {check: me}}", 201)
}

func TestFailurePolicyIsAboutGettingNoAnswer(t *testing.T) {
	h := withWebhook(t)
	service := func(name string) string {
		return fmt.Sprintf("clientConfig: {service: {namespace: default, name: %s, path: /deny}, caBundle: %q}", name, h.webhook.CABundle)
	}
	for _, test := range []struct {
		fields string
		code   int
		phrase string
	}{
		{h.at("/hang") + ", timeoutSeconds: 1", 500, `failed calling webhook \"a.example.com\"`},
		{h.at("/stray"), 500, "received invalid webhook response"},
		{h.at("/stray") + ", failurePolicy: Ignore", 201, ""},
		{h.at("/deny") + ", failurePolicy: Ignore", 403, "denied"},
		{fmt.Sprintf("clientConfig: {url: %q}", h.webhook.URL), 500, "certificate"},
		{service("hook"), 403, "denied"},
		{service("unmapped"), 500, "--webhook-service"},
	} {
		h.configure("Validating", "a", test.fields)
		h.Expect("POST "+notes, "metadata: {generateName: a}", test.code, test.phrase)
		h.Expect("DELETE "+registration+"validatingwebhookconfigurations/a", "", 200)
	}
}

func TestAPolicyActsAsItsBindingSays(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const binding = registration + "validatingadmissionpolicybindings"
	s.Create(registration+"validatingadmissionpolicies", `{metadata: {name: short}, spec: {
		paramKind: {apiVersion: v1, kind: Secret}, matchConstraints: {resourceRules: `+onNotes+`},
		variables: [{name: most, expression: 'int(params.metadata.labels.most)'}],
		validations: [{expression: 'size(object.metadata.name) <= variables.most', messageExpression: '"over " + string(variables.most)'}]}}`)
	s.Expect("POST "+notes, "metadata: {name: unbound}", 201)

	s.Create(binding, `{metadata: {name: short}, spec: {policyName: short, validationActions: [Deny],
		paramRef: {name: limit, parameterNotFoundAction: Deny}}}`)
	s.Expect("POST "+notes, "metadata: {name: a}", 422, "no params found")
	s.Create(inDefault+"/secrets", `metadata: {name: limit, labels: {most: "3"}}`)
	s.Expect("POST "+notes, "metadata: {name: a}", 201)
	s.Expect("POST "+notes, "metadata: {name: long}", 422, "ValidatingAdmissionPolicy 'short' with binding 'short' denied request: over 3")

	s.Expect("MERGE "+binding+"/short", "spec: {validationActions: [Warn]}", 200)
	s.Expect("POST "+notes, "metadata: {name: long}", 201, "over 3")
}

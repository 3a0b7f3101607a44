package kinds

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/util/webhook"
)

var inExtensions = []string{"api-extensions"}

func validatingWebhookConfigurationKind() *Kind {
	type configuration = admissionv1.ValidatingWebhookConfiguration
	return Definition[*configuration]{
		Version: admissionv1.SchemeGroupVersion, Resource: "validatingwebhookconfigurations", Categories: inExtensions,
		ClusterWide: true, NeedResourceVersion: true, PlainFinalizers: true,
		Default: func(c *configuration) {
			for i := range c.Webhooks {
				defaultWebhook(&c.Webhooks[i])
			}
		},
		Generation: func(c, old *configuration) bool { return !same(c.Webhooks, old.Webhooks) },
		Validate:   func(at place, c *configuration) { validateWebhooks(at.child("webhooks"), c.Webhooks) },
		Columns:    []string{"Name", "Webhooks", "Age"},
		Cells:      func(c *configuration) []any { return []any{c.Name, len(c.Webhooks), age(c)} },
	}.Kind()
}

func mutatingWebhookConfigurationKind() *Kind {
	type configuration = admissionv1.MutatingWebhookConfiguration
	return Definition[*configuration]{
		Version: admissionv1.SchemeGroupVersion, Resource: "mutatingwebhookconfigurations", Categories: inExtensions,
		ClusterWide: true, NeedResourceVersion: true, PlainFinalizers: true,
		Default: func(c *configuration) {
			for i := range c.Webhooks {
				defaultMutatingWebhook(&c.Webhooks[i])
			}
		},
		Generation: func(c, old *configuration) bool { return !same(c.Webhooks, old.Webhooks) },
		Validate: func(at place, c *configuration) {
			validateWebhooks(at.child("webhooks"), mapped(c.Webhooks, asValidating))
			for at, hook := range each(at.child("webhooks"), c.Webhooks) {
				nilOrOneOf(at.child("reinvocationPolicy"), hook.ReinvocationPolicy, "IfNeeded", "Never")
			}
		},
		Columns: []string{"Name", "Webhooks", "Age"},
		Cells:   func(c *configuration) []any { return []any{c.Name, len(c.Webhooks), age(c)} },
	}.Kind()
}

// asValidating lets one set of rules serve both sorts of webhook, which differ only in reinvocationPolicy.
func asValidating(h admissionv1.MutatingWebhook) admissionv1.ValidatingWebhook {
	return admissionv1.ValidatingWebhook{
		Name: h.Name, ClientConfig: h.ClientConfig, Rules: h.Rules, FailurePolicy: h.FailurePolicy, MatchPolicy: h.MatchPolicy,
		NamespaceSelector: h.NamespaceSelector, ObjectSelector: h.ObjectSelector, SideEffects: h.SideEffects,
		TimeoutSeconds: h.TimeoutSeconds, AdmissionReviewVersions: h.AdmissionReviewVersions, MatchConditions: h.MatchConditions,
	}
}

func defaultMutatingWebhook(h *admissionv1.MutatingWebhook) {
	common := asValidating(*h)
	defaultWebhook(&common)
	h.FailurePolicy, h.MatchPolicy, h.TimeoutSeconds = common.FailurePolicy, common.MatchPolicy, common.TimeoutSeconds
	h.NamespaceSelector, h.ObjectSelector = common.NamespaceSelector, common.ObjectSelector
	fillNil(&h.ReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
}

func defaultWebhook(h *admissionv1.ValidatingWebhook) {
	fillNil(&h.FailurePolicy, admissionv1.Fail)
	fillNil(&h.MatchPolicy, admissionv1.Equivalent)
	fillNil(&h.TimeoutSeconds, 10)
	fillNil(&h.NamespaceSelector, metav1.LabelSelector{})
	fillNil(&h.ObjectSelector, metav1.LabelSelector{})
	if service := h.ClientConfig.Service; service != nil {
		fillNil(&service.Port, 443)
	}
	for i := range h.Rules {
		fillNil(&h.Rules[i].Scope, admissionv1.AllScopes)
	}
}

func validateWebhooks(at place, hooks []admissionv1.ValidatingWebhook) {
	names := sets.New[string]()
	for at, h := range each(at, hooks) {
		at.add(validation.IsFullyQualifiedName(at.child("name").path, h.Name))
		if h.Name != "" {
			unique(at.child("name"), h.Name, names)
		}
		validateClientConfig(at.child("clientConfig"), &h.ClientConfig)
		for at, rule := range each(at.child("rules"), h.Rules) {
			validateAdmissionRule(at, rule)
		}
		oneOf(at.child("failurePolicy"), *h.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
		oneOf(at.child("matchPolicy"), *h.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact)
		nilOrOneOf(at.child("sideEffects"), h.SideEffects, admissionv1.SideEffectClassNone, admissionv1.SideEffectClassNoneOnDryRun)
		if h.SideEffects == nil {
			at.child("sideEffects").required("must be None or NoneOnDryRun")
		}
		between(at.child("timeoutSeconds"), h.TimeoutSeconds, 1, 30)
		at.child("namespaceSelector").selector(h.NamespaceSelector)
		at.child("objectSelector").selector(h.ObjectSelector)
		versions := h.AdmissionReviewVersions
		needsSome(at.child("admissionReviewVersions"), versions)
		at.child("admissionReviewVersions").all(versions, validation.IsDNS1035Label)
		for i, version := range versions {
			if slices.Contains(versions[:i], version) {
				at.child("admissionReviewVersions").index(i).invalid(version, "duplicate version")
			}
		}
		if len(versions) > 0 && !slices.Contains(versions, "v1") && !slices.Contains(versions, "v1beta1") {
			at.child("admissionReviewVersions").invalid(versions, "must include at least one of v1, v1beta1")
		}
		validateMatchConditions(at.child("matchConditions"), h.MatchConditions, false)
	}
}

func validateClientConfig(at place, config *admissionv1.WebhookClientConfig) {
	switch service := config.Service; {
	case len(chosen(config)) != 1:
		at.required("exactly one of url or service is required")
	case service == nil:
		at.add(webhook.ValidateWebhookURL(at.child("url").path, *config.URL, true))
	default:
		at.add(webhook.ValidateWebhookService(at.child("service").path, service.Name, service.Namespace, service.Path, *service.Port))
	}
}

func validateAdmissionRule(at place, rule *admissionv1.RuleWithOperations) {
	at.child("operations").wildcardList(mapped(rule.Operations, func(op admissionv1.OperationType) string { return string(op) }))
	for at, operation := range each(at.child("operations"), rule.Operations) {
		oneOf(at, *operation, "*", admissionv1.Connect, admissionv1.Create, admissionv1.Delete, admissionv1.Update)
	}
	at.child("apiGroups").wildcardList(rule.APIGroups)
	at.child("apiVersions").wildcardList(rule.APIVersions)
	for at, version := range each(at.child("apiVersions"), rule.APIVersions) {
		at.needs(*version)
	}
	oneOf(at.child("scope"), *rule.Scope, admissionv1.AllScopes, admissionv1.ClusterScope, admissionv1.NamespacedScope)

	validateRuleResources(at.child("resources"), rule.Resources)
}

// validateRuleResources knows that "*" stands for every resource but for no subresource, and "*/*" for both.
func validateRuleResources(list place, resources []string) {
	const why = "may not name what a wildcard covers already"
	needsSome(list, resources)
	earlier, lastWhole := sets.New[string](), "*"
	for at, name := range each(list, resources) {
		at.needs(*name)
		if resource, part, found := strings.Cut(*name, "/"); found && earlier.HasAny(resource+"/*", "*/"+part) {
			at.invalid(*name, why)
		} else if !found && *name != "" {
			lastWhole = *name // Kubernetes holds only this one against "*".
		}
		earlier.Insert(*name)
	}
	if earlier.Has("*") && lastWhole != "*" || earlier.Has("*/*") && len(resources) > 1 {
		list.invalid(resources, why)
	}
}

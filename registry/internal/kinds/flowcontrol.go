package kinds

import (
	"slices"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"
)

func flowSchemaKind() *Kind {
	return Definition[*flowcontrolv1.FlowSchema]{
		Version: flowcontrolv1.SchemeGroupVersion, Resource: "flowschemas", ClusterWide: true,
		Default:    func(s *flowcontrolv1.FlowSchema) { fill(&s.Spec.MatchingPrecedence, 1000) },
		Generation: SpecChanged[*flowcontrolv1.FlowSchema],
		Validate:   validateFlowSchema,
		Status: &Part[*flowcontrolv1.FlowSchema]{
			Prepare: keepMetadata[*flowcontrolv1.FlowSchema],
			Validate: func(at place, s, _ *flowcontrolv1.FlowSchema) {
				validateConditionTypes(at, mapped(s.Status.Conditions, func(c flowcontrolv1.FlowSchemaCondition) string { return string(c.Type) }))
			},
		},
		Columns: []string{"Name", "PriorityLevel", "MatchingPrecedence", "DistinguisherMethod", "Age", "MissingPL"},
		Cells: func(s *flowcontrolv1.FlowSchema) []any {
			dangling := "?"
			for _, condition := range s.Status.Conditions {
				if condition.Type == flowcontrolv1.FlowSchemaConditionDangling {
					dangling = string(condition.Status)
				}
			}
			spec := &s.Spec
			return []any{s.Name, spec.PriorityLevelConfiguration.Name, spec.MatchingPrecedence, orNone(orEmpty(spec.DistinguisherMethod).Type), age(s), dangling}
		},
	}.Kind()
}

func validateFlowSchema(at place, s *flowcontrolv1.FlowSchema) {
	at, spec := at.child("spec"), &s.Spec
	for _, fixed := range bootstrap.MandatoryFlowSchemas {
		if s.Name == fixed.Name && !same(spec, &fixed.Spec) {
			at.invalidf(spec, "the spec of '%s' is fixed", s.Name)
		}
	}
	between(at.child("matchingPrecedence"), &spec.MatchingPrecedence, 1, flowcontrolv1.FlowSchemaMaxMatchingPrecedence)
	if spec.MatchingPrecedence == 1 && s.Name != flowcontrolv1.FlowSchemaNameExempt {
		at.child("matchingPrecedence").invalid(1, "is kept for the schema named 'exempt'")
	}
	at.child("priorityLevelConfiguration", "name").needs(spec.PriorityLevelConfiguration.Name, dnsSubdomain)
	if spec.DistinguisherMethod != nil {
		oneOf(at.child("distinguisherMethod", "type"), spec.DistinguisherMethod.Type, "ByNamespace", "ByUser")
	}
	for at, rule := range each(at.child("rules"), spec.Rules) {
		needsSome(at.child("subjects"), rule.Subjects)
		for at, subject := range each(at.child("subjects"), rule.Subjects) {
			validateFlowSubject(at, subject)
		}
		if len(rule.ResourceRules)+len(rule.NonResourceRules) == 0 {
			at.required("resourceRules or nonResourceRules")
		}
		for at, r := range each(at.child("resourceRules"), rule.ResourceRules) {
			validateFlowVerbs(at.child("verbs"), r.Verbs)
			at.child("apiGroups").wildcardList(r.APIGroups)
			at.child("resources").wildcardList(r.Resources)
			if !r.ClusterScope || len(r.Namespaces) > 0 {
				at.child("namespaces").wildcardList(r.Namespaces)
			}
			if !slices.Contains(r.Namespaces, "*") {
				at.child("namespaces").all(r.Namespaces, dnsLabel)
			}
		}
		for at, r := range each(at.child("nonResourceRules"), rule.NonResourceRules) {
			validateFlowVerbs(at.child("verbs"), r.Verbs)
			at.child("nonResourceURLs").wildcardList(r.NonResourceURLs)
			if !slices.Contains(r.NonResourceURLs, "*") {
				at.child("nonResourceURLs").all(r.NonResourceURLs, urlPattern)
			}
		}
	}
}

// wildcardList checks a list that must say something, and in which "*" says everything.
func (p place) wildcardList(list []string) {
	needsSome(p, list)
	if len(list) > 1 && slices.Contains(list, "*") {
		p.invalid(list, "if '*' is present, must not specify anything else")
	}
}

func validateFlowVerbs(at place, verbs []string) {
	at.wildcardList(verbs)
	for _, verb := range verbs {
		if !slices.Contains(verbs, "*") {
			oneOf(at, verb, "create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch")
		}
	}
}

func validateFlowSubject(at place, s *flowcontrolv1.Subject) {
	field := map[flowcontrolv1.SubjectKind]string{"Group": "group", "ServiceAccount": "serviceAccount", "User": "user"}[s.Kind]
	if field == "" {
		oneOf(at.child("kind"), s.Kind, "Group", "ServiceAccount", "User")
		return
	}
	if !slices.Contains(chosen(s), field) {
		at.child(field).required("")
	}
	for _, name := range chosen(s) {
		at.child(name).forbiddenIf(name != field, "does not fit the subject's kind")
	}
	switch {
	case s.User != nil && field == "user":
		at.child("user", "name").needs(s.User.Name)
	case s.Group != nil && field == "group":
		at.child("group", "name").needs(s.Group.Name)
	case s.ServiceAccount != nil && field == "serviceAccount":
		at.child("serviceAccount", "name").needs(s.ServiceAccount.Name, orWildcard(dnsSubdomain))
		at.child("serviceAccount", "namespace").needs(s.ServiceAccount.Namespace, dnsLabel)
	}
}

func validateConditionTypes(at place, types []string) {
	seen := sets.New[string]()
	for at, name := range each(at.child("status", "conditions"), types) {
		at.child("type").needs(*name)
		unique(at.child("type"), *name, seen)
	}
}

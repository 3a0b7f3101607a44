package kinds

import (
	"slices"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
)

func flowSchemaKind() *Kind {
	return Definition[*flowcontrolv1.FlowSchema]{
		Version: flowcontrolv1.SchemeGroupVersion, Resource: "flowschemas", ClusterWide: true,
		Default:    func(s *flowcontrolv1.FlowSchema) { fill(&s.Spec.MatchingPrecedence, 1000) },
		Generation: SpecChanged[*flowcontrolv1.FlowSchema],
		Validate:   validateFlowSchema,
		Status:     &Part[*flowcontrolv1.FlowSchema]{},
		Columns:    []string{"Name", "PriorityLevel", "MatchingPrecedence", "DistinguisherMethod", "Age", "MissingPL"},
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
			if !r.ClusterScope {
				at.child("namespaces").wildcardList(r.Namespaces)
			}
			at.child("namespaces").all(r.Namespaces, orWildcard(dnsLabel))
		}
		for at, r := range each(at.child("nonResourceRules"), rule.NonResourceRules) {
			validateFlowVerbs(at.child("verbs"), r.Verbs)
			at.child("nonResourceURLs").wildcardList(r.NonResourceURLs)
			at.child("nonResourceURLs").all(r.NonResourceURLs, orWildcard(urlPattern))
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
		if verb != "*" {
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
	case s.User != nil:
		at.child("user", "name").needs(s.User.Name)
	case s.Group != nil:
		at.child("group", "name").needs(s.Group.Name)
	case s.ServiceAccount != nil:
		at.child("serviceAccount", "name").needs(s.ServiceAccount.Name, orWildcard(dnsSubdomain))
		at.child("serviceAccount", "namespace").needs(s.ServiceAccount.Namespace, dnsLabel)
	}
}

type priorityLevel = flowcontrolv1.PriorityLevelConfiguration

func priorityLevelConfigurationKind() *Kind {
	return Definition[*priorityLevel]{
		Version: flowcontrolv1.SchemeGroupVersion, Resource: "prioritylevelconfigurations", ClusterWide: true,
		Default:    defaultPriorityLevel,
		Generation: SpecChanged[*priorityLevel],
		Validate:   validatePriorityLevel,
		Status:     &Part[*priorityLevel]{},
		Columns:    []string{"Name", "Type", "NominalConcurrencyShares", "Queues", "HandSize", "QueueLengthLimit", "Age"},
		Cells: func(l *priorityLevel) []any {
			row, limited := []any{l.Name, l.Spec.Type, "<none>", "<none>", "<none>", "<none>", age(l)}, l.Spec.Limited
			if limited != nil {
				row[2] = *limited.NominalConcurrencyShares
			}
			if q := orEmpty(limited).LimitResponse.Queuing; q != nil {
				row[3], row[4], row[5] = q.Queues, q.HandSize, q.QueueLengthLimit
			}
			return row
		},
	}.Kind()
}

func defaultPriorityLevel(l *priorityLevel) {
	if exempt := l.Spec.Exempt; exempt != nil {
		fillNil(&exempt.NominalConcurrencyShares, 0)
		fillNil(&exempt.LendablePercent, 0)
	}
	if limited := l.Spec.Limited; limited != nil {
		fillNil(&limited.NominalConcurrencyShares, 30)
		fillNil(&limited.LendablePercent, 0)
		if queuing := limited.LimitResponse.Queuing; queuing != nil {
			fill(&queuing.Queues, 64)
			fill(&queuing.HandSize, 8)
			fill(&queuing.QueueLengthLimit, 50)
		}
	}
}

func validatePriorityLevel(at place, l *priorityLevel) {
	at, limited := at.child("spec"), l.Spec.Limited
	oneOf(at.child("type"), l.Spec.Type, flowcontrolv1.PriorityLevelEnablementExempt, flowcontrolv1.PriorityLevelEnablementLimited)
	exempt := l.Spec.Type == flowcontrolv1.PriorityLevelEnablementExempt
	if exempt != (l.Name == flowcontrolv1.PriorityLevelConfigurationNameExempt) {
		at.child("type").invalid(l.Spec.Type, "must be 'Exempt' if and only if the name is 'exempt'")
	}
	switch at := at.child("limited"); {
	case exempt:
		at.forbiddenIf(limited != nil, "must be left out when `type` is 'Exempt'")
	case limited != nil:
		notNegative(at.child("nominalConcurrencyShares"), limited.NominalConcurrencyShares)
		between(at.child("lendablePercent"), limited.LendablePercent, 0, 100)
		notNegative(at.child("borrowingLimitPercent"), limited.BorrowingLimitPercent)
		validateLimitResponse(at.child("limitResponse"), limited.LimitResponse)
	case l.Spec.Type == flowcontrolv1.PriorityLevelEnablementLimited:
		at.required("")
	}
}

func validateLimitResponse(at place, response flowcontrolv1.LimitResponse) {
	oneOf(at.child("type"), response.Type, flowcontrolv1.LimitResponseTypeQueue, flowcontrolv1.LimitResponseTypeReject)
	switch at, queuing := at.child("queuing"), response.Queuing; {
	case response.Type != flowcontrolv1.LimitResponseTypeQueue:
		at.forbiddenIf(queuing != nil && response.Type == flowcontrolv1.LimitResponseTypeReject, "must be left out when `type` is 'Reject'")
	case queuing == nil:
		at.required("")
	default:
		between(at.child("queues"), &queuing.Queues, 1, 10_000_000)
		between(at.child("handSize"), &queuing.HandSize, 1, queuing.Queues)
		positive(at.child("queueLengthLimit"), &queuing.QueueLengthLimit)
	}
}

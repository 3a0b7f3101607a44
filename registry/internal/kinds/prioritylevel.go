package kinds

import (
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"
	"k8s.io/apiserver/pkg/util/shufflesharding"
)

type priorityLevel = flowcontrolv1.PriorityLevelConfiguration

func priorityLevelConfigurationKind() *Kind {
	return Definition[*priorityLevel]{
		Version: flowcontrolv1.SchemeGroupVersion, Resource: "prioritylevelconfigurations", ClusterWide: true,
		Default:    defaultPriorityLevel,
		Generation: SpecChanged[*priorityLevel],
		Validate:   validatePriorityLevel,
		Status: &Part[*priorityLevel]{
			Prepare: keepMetadata[*priorityLevel],
			Validate: func(at place, l, _ *priorityLevel) {
				validateConditionTypes(at, mapped(l.Status.Conditions, func(c flowcontrolv1.PriorityLevelConfigurationCondition) string { return string(c.Type) }))
			},
		},
		Columns: []string{"Name", "Type", "NominalConcurrencyShares", "Queues", "HandSize", "QueueLengthLimit", "Age"},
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
	at, spec := at.child("spec"), &l.Spec
	oneOf(at.child("type"), spec.Type, flowcontrolv1.PriorityLevelEnablementExempt, flowcontrolv1.PriorityLevelEnablementLimited)
	if (spec.Type == flowcontrolv1.PriorityLevelEnablementExempt) != (l.Name == flowcontrolv1.PriorityLevelConfigurationNameExempt) {
		at.child("type").invalid(spec.Type, "must be 'Exempt' if and only if the name is 'exempt'")
	}
	switch spec.Type {
	case flowcontrolv1.PriorityLevelEnablementExempt:
		at.child("limited").forbiddenIf(spec.Limited != nil, "must be left out when `type` is 'Exempt'")
		notNegative(at.child("exempt", "nominalConcurrencyShares"), orEmpty(spec.Exempt).NominalConcurrencyShares)
		between(at.child("exempt", "lendablePercent"), orEmpty(spec.Exempt).LendablePercent, 0, 100)
	case flowcontrolv1.PriorityLevelEnablementLimited:
		at.child("exempt").forbiddenIf(spec.Exempt != nil, "must be left out when `type` is 'Limited'")
		validateLimited(at.child("limited"), spec.Limited)
	}
	for _, mandatory := range bootstrap.MandatoryPriorityLevelConfigurations {
		fixed := mandatory.Spec
		if fixed.Exempt != nil {
			fixed.Exempt = spec.Exempt // What the exempt level lends is the administrator's to choose.
		}
		if l.Name == mandatory.Name && !same(spec, &fixed) {
			at.invalidf(spec, "the spec of '%s' is fixed", l.Name)
		}
	}
}

func validateLimited(at place, limited *flowcontrolv1.LimitedPriorityLevelConfiguration) {
	if limited == nil {
		at.required("")
		return
	}
	notNegative(at.child("nominalConcurrencyShares"), limited.NominalConcurrencyShares)
	between(at.child("lendablePercent"), limited.LendablePercent, 0, 100)
	notNegative(at.child("borrowingLimitPercent"), limited.BorrowingLimitPercent)
	validateLimitResponse(at.child("limitResponse"), limited.LimitResponse)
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
		if shufflesharding.RequiredEntropyBits(int(queuing.Queues), int(queuing.HandSize)) > shufflesharding.MaxHashBits {
			at.child("handSize").invalid(queuing.HandSize, "is more of these queues than one hash can deal")
		}
	}
}

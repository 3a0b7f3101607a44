package kinds

import (
	policyv1 "k8s.io/api/policy/v1"
)

func podDisruptionBudgetKind() *Kind {
	type budget = policyv1.PodDisruptionBudget
	return Definition[*budget]{
		Version: policyv1.SchemeGroupVersion, Resource: "poddisruptionbudgets", ShortNames: []string{"pdb"},
		NeedResourceVersion: true, PlainFinalizers: true,
		Name:       anyPathSegment,
		Generation: SpecChanged[*budget],
		Validate:   validateBudget,
		Status: &Part[*budget]{Validate: func(at place, b, _ *budget) {
			at, s := at.child("status"), &b.Status
			at.child("conditions").conditions(s.Conditions)
			at.check(s)
		}},
		Columns: []string{"Name", "Min Available", "Max Unavailable", "Allowed Disruptions", "Age"},
		Cells: func(b *budget) []any {
			return []any{b.Name, shown(b.Spec.MinAvailable, "N/A"), shown(b.Spec.MaxUnavailable, "N/A"), b.Status.DisruptionsAllowed, age(b)}
		},
	}.Kind()
}

func validateBudget(at place, b *policyv1.PodDisruptionBudget) {
	at, spec := at.child("spec"), &b.Spec
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		at.invalid(spec, "minAvailable and maxUnavailable cannot be both set")
	}
	at.child("minAvailable").share(spec.MinAvailable)
	at.child("maxUnavailable").share(spec.MaxUnavailable)
	at.child("selector").selector(spec.Selector)
	at.check(spec)
}

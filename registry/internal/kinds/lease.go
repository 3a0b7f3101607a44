package kinds

import (
	coordinationv1 "k8s.io/api/coordination/v1"
)

// A Lease is a lock only because its users agree to treat it as one. The server neither expires it
// nor checks who writes it: it just refuses an update that does not say which version it replaces.
func leaseKind() *Kind {
	return Definition[*coordinationv1.Lease]{
		Version: coordinationv1.SchemeGroupVersion, Resource: "leases",
		CreateOnUpdate: true, NeedResourceVersion: true, PlainFinalizers: true,
		// Coordinated elections are behind a feature gate that is off.
		Prepare: func(l, _ *coordinationv1.Lease) { l.Spec.Strategy, l.Spec.PreferredHolder = nil, nil },
		Validate: func(at place, l *coordinationv1.Lease) {
			positive(at.child("spec", "leaseDurationSeconds"), l.Spec.LeaseDurationSeconds)
			notNegative(at.child("spec", "leaseTransitions"), l.Spec.LeaseTransitions)
		},
		Columns: []string{"Name", "Holder", "Age"},
		Cells:   func(l *coordinationv1.Lease) []any { return []any{l.Name, shown(l.Spec.HolderIdentity, ""), age(l)} },
	}.Kind()
}

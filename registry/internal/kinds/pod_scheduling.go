package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// validateScheduling checks the fields that say where a Pod may run.
func validateScheduling(at place, spec *corev1.PodSpec) {
	at.child("nodeSelector").labels(spec.NodeSelector)
	if policy := spec.PreemptionPolicy; policy != nil {
		needsOneOf(at.child("preemptionPolicy"), *policy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	}
	validateTolerations(at.child("tolerations"), spec.Tolerations)
	validateSpread(at.child("topologySpreadConstraints"), spec.TopologySpreadConstraints)
	gates := sets.New[string]()
	for at, gate := range each(at.child("schedulingGates"), spec.SchedulingGates) {
		at.is(gate.Name, labelKey)
		unique(at, gate.Name, gates)
	}
	if spec.Affinity == nil {
		return
	}
	if affinity := spec.Affinity.NodeAffinity; affinity != nil {
		validateNodeAffinity(at.child("affinity", "nodeAffinity"), affinity)
	}
	if affinity := spec.Affinity.PodAffinity; affinity != nil {
		validatePodAffinity(at.child("affinity", "podAffinity"), affinity)
	}
	if affinity := spec.Affinity.PodAntiAffinity; affinity != nil {
		validatePodAffinity(at.child("affinity", "podAntiAffinity"), (*corev1.PodAffinity)(affinity))
	}
}

func validateTolerations(at place, tolerations []corev1.Toleration) {
	for at, t := range each(at, tolerations) {
		at.child("key").mayBe(t.Key, labelKey)
		operator := at.child("operator")
		switch t.Operator {
		case corev1.TolerationOpExists:
			if t.Value != "" {
				operator.invalid(t.Value, "value must be empty when `operator` is 'Exists'")
			}
		case corev1.TolerationOpEqual, "":
			operator.is(t.Value, labelValue)
		default:
			oneOf(operator, t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
		}
		if t.Key == "" && t.Operator != corev1.TolerationOpExists {
			operator.invalid(t.Operator, "must be Exists when `key` is empty, which tolerates every taint")
		}
		if t.Effect != "" {
			oneOf(at.child("effect"), t.Effect, taintEffects...)
		}
		if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
			at.child("effect").invalid(t.Effect, "must be 'NoExecute' when `tolerationSeconds` is set")
		}
	}
}

const (
	mustHold   = "requiredDuringSchedulingIgnoredDuringExecution"
	shouldHold = "preferredDuringSchedulingIgnoredDuringExecution"
)

func validateNodeAffinity(at place, affinity *corev1.NodeAffinity) {
	if selector := affinity.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		validateNodeSelector(at.child(mustHold), selector)
	}
	for at, term := range each(at.child(shouldHold), affinity.PreferredDuringSchedulingIgnoredDuringExecution) {
		between(at.child("weight"), &term.Weight, 1, 100)
		validateNodeTerm(at.child("preference"), &term.Preference)
	}
}

func validateNodeSelector(at place, selector *corev1.NodeSelector) {
	at = at.child("nodeSelectorTerms")
	needsSome(at, selector.NodeSelectorTerms)
	for at, term := range each(at, selector.NodeSelectorTerms) {
		validateNodeTerm(at, term)
		for at, r := range each(at.child("matchExpressions"), term.MatchExpressions) {
			at.child("values").all(r.Values, labelValue)
		}
	}
}

func validateNodeTerm(at place, term *corev1.NodeSelectorTerm) {
	for at, r := range each(at.child("matchExpressions"), term.MatchExpressions) {
		at.child("key").is(r.Key, labelKey)
		switch r.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			needsSome(at.child("values"), r.Values)
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			at.child("values").forbiddenIf(len(r.Values) > 0, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			needsOneValue(at, r)
		default:
			at.child("operator").invalid(r.Operator, "not a valid selector operator")
		}
	}
	for at, r := range each(at.child("matchFields"), term.MatchFields) {
		if r.Key != metav1.ObjectNameField {
			at.child("key").invalid(r.Key, "must be "+metav1.ObjectNameField)
		} else {
			at.child("values").all(r.Values, dnsSubdomain)
		}
		if r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn {
			needsOneValue(at, r)
		} else {
			at.child("operator").invalid(r.Operator, "must be In or NotIn")
		}
	}
}

func needsOneValue(at place, r *corev1.NodeSelectorRequirement) {
	if len(r.Values) != 1 {
		at.child("values").required("exactly one value")
	}
}

func validatePodAffinity(at place, affinity *corev1.PodAffinity) {
	for at, term := range each(at.child(mustHold), affinity.RequiredDuringSchedulingIgnoredDuringExecution) {
		validatePodTerm(at, term)
	}
	for at, weighted := range each(at.child(shouldHold), affinity.PreferredDuringSchedulingIgnoredDuringExecution) {
		between(at.child("weight"), &weighted.Weight, 1, 100)
		validatePodTerm(at.child("podAffinityTerm"), &weighted.PodAffinityTerm)
	}
}

func validatePodTerm(at place, term *corev1.PodAffinityTerm) {
	at.child("topologyKey").needs(term.TopologyKey)
	at.child("topologyKey").is(term.TopologyKey, labelKey)
	at.child("namespaceSelector").selector(term.NamespaceSelector)
	for _, namespace := range term.Namespaces {
		at.child("namespace").is(namespace, dnsLabel)
	}
	validatePeers(at, term.LabelSelector, term.MatchLabelKeys)
	validatePeerKeys(at.child("mismatchLabelKeys"), term.MismatchLabelKeys, term.LabelSelector)
	for at, key := range each(at.child("matchLabelKeys"), term.MatchLabelKeys) {
		if slices.Contains(term.MismatchLabelKeys, *key) {
			at.invalid(*key, "is in mismatchLabelKeys too")
		}
	}
}

func validatePeerKeys(at place, keys []string, selector *metav1.LabelSelector) {
	if selector == nil {
		at.forbiddenIf(len(keys) > 0, "needs a labelSelector")
	} else {
		at.all(keys, labelKey)
	}
}

// validatePeers checks the choice of the other Pods that a Pod is to be placed with or apart from.
func validatePeers(at place, selector *metav1.LabelSelector, keys []string) {
	at.child("labelSelector").selector(selector)
	validatePeerKeys(at.child("matchLabelKeys"), keys, selector)
	if selector == nil {
		at.child("labelSelector").warn("a null labelSelector results in matching no pod")
		return
	}
	// By now a Pod's selector has an expression for each of the keys, so a second mention is its author's.
	seen := sets.KeySet(selector.MatchLabels)
	for _, expression := range selector.MatchExpressions {
		for i, key := range slices.Backward(keys) {
			if key == expression.Key && seen.Has(key) {
				at.index(i).invalid(key, "is in both matchLabelKeys and labelSelector")
				break
			}
		}
		seen.Insert(expression.Key)
	}
}

// podAffinityTerms returns the terms for and against, both required and preferred.
func podAffinityTerms(affinity *corev1.Affinity) (terms []corev1.PodAffinityTerm) {
	if affinity == nil {
		return nil
	}
	for _, side := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if side != nil {
			terms = append(terms, side.RequiredDuringSchedulingIgnoredDuringExecution...)
			for _, weighted := range side.PreferredDuringSchedulingIgnoredDuringExecution {
				terms = append(terms, weighted.PodAffinityTerm)
			}
		}
	}
	return terms
}

func validateSpread(at place, constraints []corev1.TopologySpreadConstraint) {
	for i, c := range constraints {
		at := at.index(i)
		at.check(&c)
		if c.MinDomains != nil && c.WhenUnsatisfiable != corev1.DoNotSchedule {
			at.child("minDomains").invalid(*c.MinDomains, "needs `whenUnsatisfiable` to be DoNotSchedule")
		}
		validatePeers(at, c.LabelSelector, c.MatchLabelKeys)
	}
	// Of two constraints that say the same, Kubernetes blames the earlier.
	seen := sets.New[string]()
	for i := len(constraints) - 1; i >= 0; i-- {
		pair := "{" + constraints[i].TopologyKey + ", " + string(constraints[i].WhenUnsatisfiable) + "}"
		unique(at.index(i).child("{topologyKey, whenUnsatisfiable}"), pair, seen)
	}
}

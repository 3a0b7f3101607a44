package kinds

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// retiredNodeLabels gives the successor of each label that Nodes may one day no longer have.
var retiredNodeLabels = map[string]string{
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	"node-role.kubernetes.io/master":    "node-role.kubernetes.io/control-plane",
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
}

func (p place) warnOfNodeLabel(key string) {
	if successor, retired := retiredNodeLabels[key]; retired {
		p.warn("%s is deprecated; use %q instead", key, successor)
	}
}

func (p place) warnOfNodeLabels(selector *metav1.LabelSelector) {
	for at, r := range each(p.child("matchExpressions"), orEmpty(selector).MatchExpressions) {
		at.child("key").warnOfNodeLabel(r.Key)
	}
	for key := range orEmpty(selector).MatchLabels {
		p.child("matchLabels", key).warnOfNodeLabel(key)
	}
}

func (p place) warnOfNodeTerm(term *corev1.NodeSelectorTerm) {
	for at, r := range each(p.child("matchExpressions"), term.MatchExpressions) {
		at.child("key").warnOfNodeLabel(r.Key)
	}
}

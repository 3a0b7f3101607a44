package workloads

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// daemonPod returns the template's Pod, made to stay on a node that is cordoned, short of something, or out of touch.
func daemonPod(set *appsv1.DaemonSet) *corev1.Pod {
	pod := newPod(set, &set.Spec.Template)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			others := objects.Where(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key != key || t.Effect != effect })
			pod.Spec.Tolerations = slices.Concat(others, []corev1.Toleration{{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}})
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if pod.Spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return pod
}

// suitability returns a test of whether the Pod should start on a node, and whether it may stay there.
func suitability(pod *corev1.Pod) func(*corev1.Node) (wanted, allowed bool) {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	return func(node *corev1.Node) (wanted, allowed bool) {
		repels := func(effect corev1.TaintEffect) bool {
			return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
				return taint.Effect == effect && !scheduling.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, false)
			})
		}
		matches, _ := affinity.Match(node) // A malformed term matches nothing.
		allowed = matches && (pod.Spec.NodeName == "" || pod.Spec.NodeName == node.Name) && !repels(corev1.TaintEffectNoExecute)
		return allowed && !repels(corev1.TaintEffectNoSchedule), allowed
	}
}

// podFor pins a Pod by affinity and not by nodeName, so that the scheduler still checks for room.
func (d daemons) podFor(node string) *corev1.Pod {
	pod := daemonPod(d.DaemonSet)
	pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] = d.hash
	if generation, ok := d.Annotations[appsv1.DeprecatedTemplateGeneration]; ok {
		pod.Labels["pod-template-generation"] = generation
	}
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	affinity.NodeAffinity = new(ptr.Deref(affinity.NodeAffinity, corev1.NodeAffinity{}))
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
	}}}
	pod.Spec.Affinity = &affinity
	return pod
}

// pinnedTo returns the node that a Pod is on, or is waiting for.
func pinnedTo(pod *corev1.Pod) string {
	if pod.Spec.NodeName != "" || pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return pod.Spec.NodeName
	}
	for _, term := range ptr.Deref(pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms {
		if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
			return term.MatchFields[0].Values[0]
		}
	}
	return ""
}

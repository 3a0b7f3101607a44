package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
)

// preparePodStatus guards against a kubelet that knows less about the Pod than the server does.
func preparePodStatus(pod, old *corev1.Pod) {
	pod.OwnerReferences, pod.DeletionTimestamp = old.OwnerReferences, old.DeletionTimestamp
	fill(&pod.Status.QOSClass, old.Status.QOSClass)
	fill(&pod.Status.ObservedGeneration, old.Status.ObservedGeneration)
	unmatched := slices.Clone(old.Status.Conditions)
	for i := range pod.Status.Conditions {
		condition := &pod.Status.Conditions[i]
		if j := slices.IndexFunc(unmatched, func(c corev1.PodCondition) bool { return c.Type == condition.Type }); j >= 0 {
			fill(&condition.ObservedGeneration, unmatched[j].ObservedGeneration)
			unmatched = slices.Delete(unmatched, j, j+1)
		}
	}
}

func validatePodStatus(at place, pod, old *corev1.Pod) {
	validatePodAnnotations(at.child("metadata", "annotations"), pod.Annotations, &pod.Spec)
	validateAnnotationUpdate(at.child("metadata", "annotations"), pod.Annotations, old.Annotations)
	at.child("metadata", "finalizers").all(pod.Finalizers, finalizerName)
	at, status := at.child("status"), &pod.Status
	at.child("qosClass").immutable(status.QOSClass, old.Status.QOSClass)
	at.child("nominatedNodeName").mayBe(status.NominatedNodeName, dnsSubdomain)
	notNegative(at.child("observedGeneration"), &status.ObservedGeneration)
	for at, condition := range each(at.child("conditions"), status.Conditions) {
		at.child("Type").is(string(condition.Type), labelKey) // Kubernetes spells it with a capital.
		notNegative(at.child("observedGeneration"), &condition.ObservedGeneration)
	}
	validateAddressPair(at.child("podIPs"), mapped(status.PodIPs, func(ip corev1.PodIP) string { return ip.IP }))
	validateAddressPair(at.child("hostIPs"), mapped(status.HostIPs, func(ip corev1.HostIP) string { return ip.IP }))
	if len(status.HostIPs) > 0 && status.HostIPs[0].IP != status.HostIP {
		at.child("hostIPs").index(0).child("ip").invalid(status.HostIPs[0].IP, "must be equal to `hostIP`")
	}
	claims := sets.New[string]()
	for at, claim := range each(at.child("resourceClaimStatuses"), status.ResourceClaimStatuses) {
		if !hasClaim(&pod.Spec, claim.Name) {
			at.child("name").invalid(claim.Name, "must name one of `spec.resourceClaims`")
		}
		unique(at.child("name"), claim.Name, claims)
		at.child("name").nilOr(claim.ResourceClaimName, dnsSubdomain)
	}
	spec, policy := &pod.Spec, pod.Spec.RestartPolicy
	validateContainerStatuses(at.child("containerStatuses"), status.ContainerStatuses, old.Status.ContainerStatuses, spec, policy)
	validateContainerStatuses(at.child("initContainerStatuses"), status.InitContainerStatuses, old.Status.InitContainerStatuses, spec, policy)
	validateContainerStatuses(at.child("ephemeralContainerStatuses"), status.EphemeralContainerStatuses, old.Status.EphemeralContainerStatuses,
		spec, corev1.RestartPolicyNever)
}

// validateAddressPair allows one address of each family.
func validateAddressPair(at place, ips []string) {
	for at, ip := range each(at, ips) {
		spelling := at.child("ip").apart() // A warning names the field, and an error only the item.
		if spelling.ip(*ip) {
			at.warnAll(spelling.report.warnings)
		} else {
			at.ip(*ip)
		}
	}
	if len(ips) < 2 {
		return
	}
	both, err := netutils.IsDualStackIPStrings(ips)
	if err != nil {
		at.note(field.InternalError(at.path, err))
	}
	if len(ips) > 2 || !both {
		at.invalid(ips, "may have one address of each family")
	}
}

func validateContainerStatuses(at place, statuses, old []corev1.ContainerStatus, spec *corev1.PodSpec, policy corev1.RestartPolicy) {
	for at, status := range each(at, statuses) {
		if user := status.User; user != nil && isWindows(spec) {
			at.child("user", "linux").forbiddenIf(user.Linux != nil, "cannot be set for a windows pod")
		} else if user != nil {
			at.child("user", "linux").check(user.Linux)
		}
	}
	for at, was := range each(at, old) {
		ended := was.State.Terminated
		final := ended != nil && (policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && ended.ExitCode == 0)
		if !final || hasSidecar(spec, was.Name) {
			continue
		}
		revived := slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == was.Name && s.State.Terminated == nil })
		at.child("state").forbiddenIf(revived, "the restart policy does not let it run again")
	}
}

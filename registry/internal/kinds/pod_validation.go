package kinds

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func validatePod(at place, pod *corev1.Pod) {
	validatePodAnnotations(at.child("metadata", "annotations"), pod.Annotations, &pod.Spec)
	at = at.child("spec")
	validatePodSpec(at, &pod.Spec, pod.Name)
	// A template may have a blank for an image, in the hope that a webhook fills it in. A Pod may not.
	for at, c := range eachContainer(at, &pod.Spec) {
		at.child("image").is(c.Image, unpadded)
	}
	validateOwnVolumes(at.child("volumes"), pod)
	at.root().child("").forbiddenIf(isMirror(pod) && len(pod.Spec.ResourceClaims) > 0, "a static Pod cannot have claims")
}

func validateNewPod(at place, pod *corev1.Pod) {
	spec := at.child("spec")
	spec.child("ephemeralContainers").forbiddenIf(len(pod.Spec.EphemeralContainers) > 0,
		"can only be added to a Pod that exists, through its ephemeralcontainers subresource")
	spec.child("nodeName").forbiddenIf(pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0,
		"cannot be set until all schedulingGates have been cleared")
	validateProfilesAgree(spec, pod.Annotations, &pod.Spec)
	warnOfHostname(at, pod)
	warnOfPod(at, pod.Annotations, &pod.Spec)
}

// warnOfHostname is for the kinds whose names end up in the host names of Pods.
func warnOfHostname[T Object](at place, obj T) {
	if problems := dnsLabel(obj.GetName()); len(problems) > 0 {
		at.child("metadata", "name").warn("this becomes part of a host name, so a DNS label is recommended: %v", problems)
	}
}

func validateTemplate(at place, template *corev1.PodTemplateSpec) {
	at.child("labels").labels(template.Labels)
	at.child("annotations").annotations(template.Annotations)
	validatePodAnnotations(at.child("annotations"), template.Annotations, &template.Spec)
	validatePodSpec(at.child("spec"), &template.Spec, "")
	validateProfilesAgree(at.child("spec"), template.Annotations, &template.Spec)
	at.child("spec", "ephemeralContainers").forbiddenIf(len(template.Spec.EphemeralContainers) > 0, "may not be in a template")
	warnOfPod(at, template.Annotations, &template.Spec)
}

// validatePodSpec checks a Pod, or with no name a template.
func validatePodSpec(at place, spec *corev1.PodSpec, podName string) {
	at.check(spec)
	volumes := validateVolumes(at.child("volumes"), spec.Volumes, podName)
	validateContainers(at, spec, volumes)
	validatePodResources(at, spec)
	validatePodNetwork(at, spec)
	validatePodSecurity(at, spec)
	validateScheduling(at, spec)
}

func validatePodNetwork(at place, spec *corev1.PodSpec) {
	for at, alias := range each(at.child("hostAliases"), spec.HostAliases) {
		at.child("ip").ip(alias.IP)
		at.child("hostnames").all(alias.Hostnames, dnsSubdomain)
	}
	if spec.DNSConfig != nil {
		validateDNSConfig(at.child("dnsConfig"), spec.DNSConfig, spec.DNSPolicy)
	} else if spec.DNSPolicy == corev1.DNSNone {
		at.child("dnsConfig").required("must be given when `dnsPolicy` is None")
	}
}

// validateDNSConfig holds the Pod to what a resolv.conf can say.
func validateDNSConfig(at place, config *corev1.PodDNSConfig, policy corev1.DNSPolicy) {
	if policy == corev1.DNSNone {
		needsSome(at.child("nameservers"), config.Nameservers)
	}
	if len(config.Nameservers) > 3 {
		at.child("nameservers").invalid(config.Nameservers, "must not have more than 3 nameservers")
	}
	for at, ip := range each(at.child("nameservers"), config.Nameservers) {
		at.ip(*ip)
	}
	if len(config.Searches) > 32 || len(strings.Join(config.Searches, " ")) > 2048 {
		at.child("searches").invalid(config.Searches, "must not have more than 32 search paths, or 2048 characters in all")
	}
	for at, search := range each(at.child("searches"), config.Searches) {
		if *search != "." {
			at.is(strings.TrimSuffix(*search, "."), validation.IsDNS1123SubdomainWithUnderscore)
		}
	}
	for at, option := range each(at.child("options"), config.Options) {
		at.needs(option.Name)
	}
}

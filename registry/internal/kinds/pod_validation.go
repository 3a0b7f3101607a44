package kinds

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	resourcehelper "k8s.io/component-helpers/resource"
)

func validatePod(at place, pod *corev1.Pod) {
	validatePodSpec(at.child("spec"), &pod.Spec)
	// A template may have a blank for an image, in the hope that a webhook fills it in. A Pod may not.
	for at, c := range eachContainer(at.child("spec"), &pod.Spec) {
		if c.Image != strings.TrimSpace(c.Image) {
			at.child("image").invalid(c.Image, "must not have leading or trailing whitespace")
		}
	}
	validateOwnVolumes(at.child("spec", "volumes"), pod)
	if _, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; mirror && pod.Spec.NodeName == "" {
		at.child("metadata", "annotations").key(corev1.MirrorPodAnnotationKey).invalid("", "needs spec.nodeName")
	}
}

func validateNewPod(at place, pod *corev1.Pod) {
	spec := at.child("spec")
	spec.child("ephemeralContainers").forbiddenIf(len(pod.Spec.EphemeralContainers) > 0,
		"can only be added to a Pod that exists, through its ephemeralcontainers subresource")
	spec.child("nodeName").forbiddenIf(pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0,
		"cannot be set until all schedulingGates have been cleared")
	warnOfHostname(at, pod)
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
	validatePodSpec(at.child("spec"), &template.Spec)
	at.child("spec", "ephemeralContainers").forbiddenIf(len(template.Spec.EphemeralContainers) > 0, "may not be in a template")
}

func validatePodSpec(at place, spec *corev1.PodSpec) {
	validateVolumes(at.child("volumes"), spec.Volumes)
	validateContainers(at, spec)
	validatePodResources(at, spec)
	validatePodNetwork(at, spec)
	validatePodSecurity(at, spec)
	validateScheduling(at, spec)
	oneOf(at.child("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	between(at.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	if *spec.TerminationGracePeriodSeconds < 0 {
		at.child("terminationGracePeriodSeconds").warn("a negative value is treated as 1")
	}
	at.child("serviceAccountName").mayBe(spec.ServiceAccountName, dnsSubdomain)
	if spec.RuntimeClassName != nil {
		at.child("runtimeClassName").is(*spec.RuntimeClassName, dnsSubdomain)
	}
	if spec.OS != nil && spec.OS.Name == "" {
		at.child("os", "name").required("")
	} else if spec.OS != nil {
		oneOf(at.child("os"), spec.OS.Name, corev1.Linux, corev1.Windows)
	}
	for at, gate := range each(at.child("readinessGates"), spec.ReadinessGates) {
		at.child("conditionType").is(string(gate.ConditionType), labelKey)
	}
	secrets := sets.New[string]()
	for at, secret := range each(at.child("imagePullSecrets"), spec.ImagePullSecrets) {
		if secret.Name == "" {
			at.child("name").warn(`invalid empty name ""`)
		} else if secrets.Has(secret.Name) {
			at.child("name").warn("duplicate name %q", secret.Name)
		}
		secrets.Insert(secret.Name)
	}
}

func validatePodResources(at place, spec *corev1.PodSpec) {
	if len(spec.Overhead) > 0 {
		validateResourceList(at.child("overhead", "limits"), spec.Overhead)
	}
	claims := sets.New[string]()
	for at, claim := range each(at.child("resourceClaims"), spec.ResourceClaims) {
		at.child("name").needs(claim.Name, dnsLabel)
		unique(at.child("name"), claim.Name, claims)
		if len(chosen(claim)) != 1 {
			at.invalid(claim.Name, "needs exactly one of `resourceClaimName` and `resourceClaimTemplateName`")
		}
	}
	for at, c := range eachContainer(at, spec) {
		for at, claim := range each(at.child("resources", "claims"), c.Resources.Claims) {
			if !claims.Has(claim.Name) {
				at.notFound(claim.Name)
			}
		}
	}
	if spec.Resources == nil {
		return
	}
	validateRequirements(at.child("resources"), spec.Resources)
	for i, c := range spec.Containers {
		for name, limit := range c.Resources.Limits {
			if most, found := spec.Resources.Limits[name]; found && limit.Cmp(most) > 0 {
				at.child("resources", "containers").index(i).key(string(name)).child("limits").invalidf(limit.String(), "exceeds the Pod's limit of %s", &most)
			}
		}
	}
	total := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	for name, request := range spec.Resources.Requests {
		at := at.child("resources", "requests").key(string(name))
		if !isHugePages(name) {
			oneOf(at, name, corev1.ResourceCPU, corev1.ResourceMemory)
		}
		if needed := total[name]; request.Cmp(needed) < 0 {
			at.invalidf(request.String(), "must cover the containers' requests of %s", needed.String())
		}
	}
}

func validatePodNetwork(at place, spec *corev1.PodSpec) {
	at.child("hostname").mayBe(spec.Hostname, dnsLabel)
	at.child("subdomain").mayBe(spec.Subdomain, dnsLabel)
	for at, alias := range each(at.child("hostAliases"), spec.HostAliases) {
		at.child("ip").ip(alias.IP)
		at.child("hostnames").all(alias.Hostnames, dnsSubdomain)
	}
	oneOf(at.child("dnsPolicy"), spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst, corev1.DNSDefault, corev1.DNSNone)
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
	if len(config.Searches) > 32 {
		at.child("searches").invalid(config.Searches, "must not have more than 32 search paths")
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

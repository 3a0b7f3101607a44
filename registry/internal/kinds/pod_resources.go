package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	resourcehelper "k8s.io/component-helpers/resource"
)

// validateRequirements checks what a container, or a whole Pod, asks for and is limited to.
func validateRequirements(at place, r *corev1.ResourceRequirements, checkName func(place, corev1.ResourceName)) {
	validateResourceList(at.child("limits"), r.Limits, checkName)
	validateResourceList(at.child("requests"), r.Requests, checkName)
	for name, request := range r.Requests {
		limit, limited := r.Limits[name]
		exclusive := isHugePages(name) || hasDomain(name) && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
		switch {
		case exclusive && !limited:
			at.child("limits").required(string(name) + " cannot be overcommitted, so it needs a limit")
		case exclusive && !request.Equal(limit):
			at.child("requests").invalidf(request.String(), "must be equal to %s limit of %s", name, limit.String())
		case limited && request.Cmp(limit) > 0:
			at.child("requests").invalidf(request.String(), "must be less than or equal to %s limit of %s", name, limit.String())
		}
	}
	if mentions(r, isHugePages) && !mentions(r, isCPUOrMemory) {
		at.forbidden("huge pages need cpu or memory beside them")
	}
}

func validateResourceList(at place, list corev1.ResourceList, checkName func(place, corev1.ResourceName)) {
	for name, quantity := range list {
		at := at.key(string(name))
		checkName(at, name)
		at.quantity(name, quantity)
		if isHugePages(name) && !isWholePages(name, quantity) {
			at.invalidf(quantity.String(), "must be a whole number of %s", name)
		}
	}
}

func isWholePages(name corev1.ResourceName, quantity resource.Quantity) bool {
	page, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	return err == nil && page.Sign() > 0 && !isFraction(page) && quantity.Value()%page.Value() == 0
}

func hasClaim(spec *corev1.PodSpec, name string) bool {
	return name != "" && slices.ContainsFunc(spec.ResourceClaims, func(c corev1.PodResourceClaim) bool { return c.Name == name })
}

// validateClaimUses lets a container use a claim whole or by its requests, but no part of one twice.
func validateClaimUses(at place, uses []corev1.ResourceClaim, spec *corev1.PodSpec) {
	for i, use := range uses {
		at := at.index(i)
		if use.Name == "" {
			at.required("")
			continue
		}
		if !slices.Contains(uses[:i], corev1.ResourceClaim{Name: use.Name}) {
			at.child("request").mayBe(use.Request, dnsLabel)
		}
		if slices.ContainsFunc(uses[:i], func(other corev1.ResourceClaim) bool {
			return other.Name == use.Name && (other.Request == use.Request || other.Request == "" || use.Request == "")
		}) {
			at.duplicate(use.Name)
		}
		if !hasClaim(spec, use.Name) {
			at.notFound(use.Name)
		}
	}
}

func validatePodResources(at place, spec *corev1.PodSpec) {
	validateRequirements(at.child("overhead"), &corev1.ResourceRequirements{Limits: spec.Overhead}, place.containerResourceName)
	claims := sets.New[string]()
	for at, claim := range each(at.child("resourceClaims"), spec.ResourceClaims) {
		if at.check(claim); claim.Name != "" {
			unique(at.child("name"), claim.Name, claims)
		}
		if len(chosen(claim)) != 1 {
			at.invalid(claim.Name, "needs exactly one of `resourceClaimName` and `resourceClaimTemplateName`")
		}
	}
	if spec.Resources != nil && isWindows(spec) {
		at.child("resources").forbidden("cannot be set for a windows pod")
	} else if spec.Resources != nil {
		validateSharedResources(at.child("resources"), spec)
	}
}

// validateSharedResources checks the requests and limits of the Pod as a whole, within which its containers must fit.
func validateSharedResources(at place, spec *corev1.PodSpec) {
	shared := spec.Resources
	at.child("claims").forbiddenIf(shared.Claims != nil, "only a container can use a claim")
	validateClaimUses(at.child("claims"), shared.Claims, spec)
	validateRequirements(at, shared, func(at place, name corev1.ResourceName) {
		before := at.faults()
		if at.resourceName(name, slices.Concat(quotaResources, []corev1.ResourceName{corev1.ResourceStorage})); at.faults() == before && !resourcehelper.IsSupportedPodLevelResource(name) {
			oneOf(at, name, corev1.ResourceCPU, corev1.ResourceHugePagesPrefix, corev1.ResourceMemory)
		}
	})
	pod := &corev1.Pod{Spec: *spec}
	for name, needed := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if request, found := shared.Requests[name]; found && request.Cmp(needed) < 0 {
			at.child("requests").key(string(name)).invalidf(request.String(), "must cover the containers' requests of %s", &needed)
		}
	}
	for name, needed := range resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if limit, found := shared.Limits[name]; found && isHugePages(name) && limit.Cmp(needed) < 0 {
			at.child("limits").key(string(name)).invalidf(limit.String(), "must cover the containers' limits of %s", &needed)
		}
	}
	for at, c := range each(at.child("containers"), spec.Containers) {
		for name, limit := range c.Resources.Limits {
			if most, found := shared.Limits[name]; found && limit.Cmp(most) > 0 {
				at.key(string(name)).child("limits").invalidf(limit.String(), "exceeds the Pod's limit of %s", &most)
			}
		}
	}
}

// defaultSharedResources has a Pod with limits of its own ask for what its containers do, or else for those limits.
func defaultSharedResources(pod *corev1.Pod) {
	shared := pod.Spec.Resources
	copyIf := func(to *corev1.ResourceList, from corev1.ResourceList, wanted func(corev1.ResourceName) bool) {
		for name, quantity := range from {
			if wanted(name) {
				fillMissing(to, corev1.ResourceList{name: quantity})
			}
		}
	}
	if len(shared.Limits)+len(shared.Requests) > 0 {
		copyIf(&shared.Limits, resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}), func(name corev1.ResourceName) bool {
			_, requested := shared.Requests[name]
			return isHugePages(name) && !requested
		})
	}
	if len(shared.Limits) > 0 {
		copyIf(&shared.Requests, resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}), isCPUOrMemory)
		copyIf(&shared.Requests, shared.Limits, resourcehelper.IsSupportedPodLevelResource)
	}
}

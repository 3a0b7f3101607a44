package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

func resourceQuotaKind() *Kind {
	return Definition[*corev1.ResourceQuota]{
		Version: corev1.SchemeGroupVersion, Resource: "resourcequotas", ShortNames: []string{"quota"}, ReturnDeleted: true,
		Default:  func(q *corev1.ResourceQuota) { roundUp(q.Spec.Hard, q.Status.Hard, q.Status.Used) },
		Validate: validateQuota, namedOnce: true,
		ValidateUpdate: func(at place, q, old *corev1.ResourceQuota) {
			at.child("spec", "scopes").immutable(sets.List(sets.New(q.Spec.Scopes...)), sets.List(sets.New(old.Spec.Scopes...)))
		},
		Status: &Part[*corev1.ResourceQuota]{Validate: func(at place, q, _ *corev1.ResourceQuota) {
			validateQuotaList(at.child("status", "hard"), q.Status.Hard)
			validateQuotaList(at.child("status", "used"), q.Status.Used)
		}},
		Columns: []string{"Name", "Request", "Limit", "Age"}, Cells: quotaCells,
	}.Kind()
}

func validateQuota(at place, q *corev1.ResourceQuota) {
	at, spec := at.child("spec"), &q.Spec
	validateQuotaList(at.child("hard"), spec.Hard)
	validateScopes(at.child("scopes"), spec.Scopes, spec.Hard)
	if spec.ScopeSelector == nil {
		return
	}
	at = at.child("scopeSelector", "matchExpressions")
	var scopes []corev1.ResourceQuotaScope
	for _, r := range spec.ScopeSelector.MatchExpressions {
		_, known := scopedResources[r.ScopeName]
		if known {
			scopes = append(scopes, r.ScopeName)
		} else {
			at.child("scopeName").invalid(r.ScopeName, "unsupported scope")
		}
		hasValues := !known || r.ScopeName == corev1.ResourceQuotaScopePriorityClass || r.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass
		if r.Operator != corev1.ScopeSelectorOpExists && !hasValues {
			at.child("operator").invalidf(r.Operator, "must be 'Exists' for the scope %s", r.ScopeName)
		}
		switch {
		case r.Operator == corev1.ScopeSelectorOpIn || r.Operator == corev1.ScopeSelectorOpNotIn:
			needsSome(at.child("values"), r.Values)
		case r.Operator != corev1.ScopeSelectorOpExists && r.Operator != corev1.ScopeSelectorOpDoesNotExist:
			at.child("operator").invalid(r.Operator, "not a valid selector operator")
		case len(r.Values) > 0:
			at.child("values").invalidf(r.Values, "must be empty when `operator` is '%s'", r.Operator)
		}
	}
	validateScopes(at, scopes, spec.Hard)
}

func validateQuotaList(at place, list corev1.ResourceList) {
	for name, quantity := range list {
		at.key(string(name)).resourceName(name, quotaResources)
		at.key(string(name)).quantity(name, quantity)
	}
}

// scopedResources are what a quota can limit when it covers only some Pods or claims.
var scopedResources = map[corev1.ResourceQuotaScope][]corev1.ResourceName{
	corev1.ResourceQuotaScopeBestEffort:                {corev1.ResourcePods},
	corev1.ResourceQuotaScopeNotBestEffort:             podQuotaResources,
	corev1.ResourceQuotaScopeTerminating:               podQuotaResources,
	corev1.ResourceQuotaScopeNotTerminating:            podQuotaResources,
	corev1.ResourceQuotaScopePriorityClass:             podQuotaResources,
	corev1.ResourceQuotaScopeCrossNamespacePodAffinity: podQuotaResources,
	corev1.ResourceQuotaScopeVolumeAttributesClass:     {corev1.ResourcePersistentVolumeClaims, corev1.ResourceRequestsStorage},
}

var podQuotaResources = []corev1.ResourceName{"pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}

func isHugePagesQuota(name corev1.ResourceName) bool {
	return isHugePages(name) || strings.HasPrefix(string(name), corev1.ResourceRequestsHugePagesPrefix)
}

func validateScopes(at place, scopes []corev1.ResourceQuotaScope, hard corev1.ResourceList) {
	for _, scope := range scopes {
		allowed, known := scopedResources[scope]
		if !known {
			at.invalid(scope, "unsupported scope")
			continue
		}
		if slices.Contains(scopes, "Not"+scope) {
			at.invalid(scopes, "conflicting scopes")
		}
		for name := range hard {
			if (slices.Contains(quotaResources, name) || isHugePagesQuota(name)) && !slices.Contains(allowed, name) {
				at.invalidf(scope, "unsupported scope applied to resource %s", name)
			}
		}
	}
}

func quotaCells(q *corev1.ResourceQuota) []any {
	var requests, limits []string
	for _, name := range slices.Sorted(maps.Keys(q.Status.Hard)) {
		used, hard := q.Status.Used[name], q.Status.Hard[name]
		usage := fmt.Sprintf("%s: %s/%s", name, &used, &hard)
		if strings.HasPrefix(string(name), "limits.") {
			limits = append(limits, usage)
		} else {
			requests = append(requests, usage)
		}
	}
	return []any{q.Name, strings.Join(requests, ", "), strings.Join(limits, ", "), age(q)}
}

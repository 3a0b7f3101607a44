package kinds

import (
	"net/netip"
	"path"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

// An IPAddress is named for the address that it reserves, so the rule that names are unique does the allocating.
func ipAddressKind() *Kind {
	return Definition[*networkingv1.IPAddress]{
		Version: networkingv1.SchemeGroupVersion, Resource: "ipaddresses", ShortNames: []string{"ip"}, ClusterWide: true,
		Name: func(name string, _ bool) []string {
			if address, err := netip.ParseAddr(name); err != nil || address.String() != name {
				return []string{"must be an IP address in its canonical form"}
			}
			return nil
		},
		Validate: func(at place, a *networkingv1.IPAddress) {
			if at, parent := at.child("spec", "parentRef"), a.Spec.ParentRef; parent == nil {
				at.required("")
			} else {
				at.child("group").mayBe(parent.Group, dnsSubdomain)
				at.child("resource").needs(parent.Resource, pathSegment)
				at.child("name").needs(parent.Name, pathSegment)
				at.child("namespace").mayBe(parent.Namespace, pathSegment)
			}
		},
		ValidateUpdate: func(at place, a, old *networkingv1.IPAddress) {
			at.child("spec", "parentRef").immutable(a.Spec.ParentRef, old.Spec.ParentRef)
		},
		Columns: []string{"Name", "ParentRef"},
		Cells: func(a *networkingv1.IPAddress) []any {
			parent := "<none>"
			if p := a.Spec.ParentRef; p != nil {
				parent = path.Join(strings.ToLower(schema.GroupResource{Group: p.Group, Resource: p.Resource}.String()), p.Namespace, p.Name)
			}
			return []any{a.Name, parent}
		},
	}.Kind()
}

func serviceCIDRKind() *Kind {
	type ranges = networkingv1.ServiceCIDR
	return Definition[*ranges]{
		Version: networkingv1.SchemeGroupVersion, Resource: "servicecidrs", ClusterWide: true, namedOnce: true,
		ValidateCreate: func(at place, c *ranges) { validateServiceRanges(at.child("spec", "cidrs"), c.Spec.CIDRs, 0) },
		ValidateUpdate: func(at place, c, old *ranges) {
			validateServiceRangesUpdate(at.child("spec", "cidrs"), c.Spec.CIDRs, old.Spec.CIDRs)
		},
		// This is no Status, since Kubernetes lets a write to the object itself set the status too.
		Parts: map[string]Part[*ranges]{"status": {
			Prepare: func(c, old *ranges) {
				c.Spec = old.Spec
				keepMetadata(c, old)
			},
			Ignores: []string{"spec"},
		}},
		Columns: []string{"Name", "CIDRs", "Age"},
		Cells:   func(c *ranges) []any { return []any{c.Name, commas(c.Spec.CIDRs), age(c)} },
	}.Kind()
}

// validateServiceRanges checks the ranges after the first few, which are stored already.
func validateServiceRanges(at place, cidrs []string, stored int) {
	const why = "may have one range for each IP family"
	needsSome(at, cidrs)
	if len(cidrs) > 2 {
		at.invalid(cidrs, why)
		return
	}
	for i := stored; i < len(cidrs); i++ {
		at.add(validation.IsValidCIDR(at.index(i).path, cidrs[i]))
	}
	if dual, err := netutils.IsDualStackCIDRStrings(cidrs); len(cidrs) == 2 && err == nil && !dual {
		at.invalid(cidrs, why)
	}
}

// validateServiceRangesUpdate allows one change: a range of the other family may be added.
func validateServiceRangesUpdate(at place, cidrs, old []string) {
	grows := len(old) == 1 && len(cidrs) == 2
	if len(cidrs) != len(old) && !grows {
		at.immutable(cidrs, old)
		return
	}
	for i := range old {
		at.index(i).immutable(cidrs[i], old[i])
	}
	if grows {
		validateServiceRanges(at, cidrs, 1)
	}
}

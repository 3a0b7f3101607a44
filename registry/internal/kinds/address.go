package kinds

import (
	"net/netip"
	"path"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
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
	return Definition[*networkingv1.ServiceCIDR]{
		Version: networkingv1.SchemeGroupVersion, Resource: "servicecidrs", ClusterWide: true,
		Validate: func(at place, c *networkingv1.ServiceCIDR) {
			needsSome(at.child("spec", "cidrs"), c.Spec.CIDRs)
			if cidrs := c.Spec.CIDRs; len(cidrs) > 2 || len(cidrs) == 2 && strings.Contains(cidrs[0], ":") == strings.Contains(cidrs[1], ":") {
				at.child("spec", "cidrs").invalid(cidrs, "may have one range for each IP family")
			}
			for at, cidr := range each(at.child("spec", "cidrs"), c.Spec.CIDRs) {
				at.add(validation.IsValidCIDR(at.path, *cidr))
			}
		},
		ValidateUpdate: func(at place, c, old *networkingv1.ServiceCIDR) {
			for i := range min(len(c.Spec.CIDRs), len(old.Spec.CIDRs)) {
				at.child("spec", "cidrs").index(i).immutable(c.Spec.CIDRs[i], old.Spec.CIDRs[i])
			}
		},
		Status:  &Part[*networkingv1.ServiceCIDR]{},
		Columns: []string{"Name", "CIDRs", "Age"},
		Cells:   func(c *networkingv1.ServiceCIDR) []any { return []any{c.Name, commas(c.Spec.CIDRs), age(c)} },
	}.Kind()
}

package kinds

import (
	"cmp"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

func ingressKind() *Kind {
	return Definition[*networkingv1.Ingress]{
		Version: networkingv1.SchemeGroupVersion, Resource: "ingresses", ShortNames: []string{"ing"}, Folder: "ingress",
		Generation:     SpecChanged[*networkingv1.Ingress],
		Validate:       validateIngress,
		ValidateCreate: validateClassAnnotation,
		Status: &Part[*networkingv1.Ingress]{Validate: func(at place, i, _ *networkingv1.Ingress) {
			for at, balancer := range each(at.child("status", "loadBalancer", "ingress"), i.Status.LoadBalancer.Ingress) {
				validateBalancerAddress(at, balancer.IP, balancer.Hostname)
			}
		}},
		Columns: []string{"Name", "Class", "Hosts", "Address", "Ports", "Age"}, Cells: ingressCells,
	}.Kind()
}

func validateIngress(at place, i *networkingv1.Ingress) {
	at, spec := at.child("spec"), &i.Spec
	if spec.DefaultBackend != nil {
		validateBackend(at.child("defaultBackend"), spec.DefaultBackend)
	} else if len(spec.Rules) == 0 {
		at.invalid(spec.Rules, "either `defaultBackend` or `rules` must be specified")
	}
	at.child("ingressClassName").nilOr(spec.IngressClassName, dnsSubdomain)
	for at, tls := range each(at.child("tls"), spec.TLS) {
		at.child("hosts").all(tls.Hosts, hostPattern)
		at.child("secretName").mayBe(tls.SecretName, dnsSubdomain)
	}
	for at, rule := range each(at.child("rules"), spec.Rules) {
		at.child("host").mayBe(rule.Host, notAnIP)
		at.child("host").mayBe(rule.Host, hostPattern)
		if rule.HTTP != nil {
			needsSome(at.child("http", "paths"), rule.HTTP.Paths)
			for at, path := range each(at.child("http", "paths"), rule.HTTP.Paths) {
				validateIngressPath(at, path)
			}
		}
	}
}

func validateIngressPath(at place, p *networkingv1.HTTPIngressPath) {
	if p.PathType == nil {
		at.child("pathType").required("pathType must be specified")
		return
	}
	oneOf(at.child("pathType"), *p.PathType, networkingv1.PathTypeExact, networkingv1.PathTypeImplementationSpecific, networkingv1.PathTypePrefix)
	validateBackend(at.child("backend"), &p.Backend)
	literal := *p.PathType == networkingv1.PathTypeExact || *p.PathType == networkingv1.PathTypePrefix
	if !strings.HasPrefix(p.Path, "/") && (literal || p.Path != "") {
		at.child("path").invalid(p.Path, "must be an absolute path")
	}
	for _, detour := range []string{"//", "/./", "/../", "%2f", "%2F"} {
		if literal && strings.Contains(strings.TrimSuffix(p.Path, "/")+"/", detour) {
			at.child("path").invalidf(p.Path, "must not contain '%s'", detour)
		}
	}
}

func validateBackend(at place, backend *networkingv1.IngressBackend) {
	switch service := backend.Service; {
	case len(chosen(backend)) != 1:
		at.invalid("", "needs exactly one of `service` and `resource`")
	case service == nil:
		validateTypedReference(at.child("resource"), backend.Resource.APIGroup, backend.Resource.Kind, backend.Resource.Name)
	default:
		at.child("service", "name").needs(service.Name, validation.IsDNS1035Label)
		switch port := service.Port; {
		case port.Name != "" && port.Number != 0:
			at.invalid("", "cannot set both port name & port number")
		case port.Name != "":
			at.child("service", "port", "name").is(port.Name, validation.IsValidPortName)
		case port.Number != 0:
			at.child("service", "port", "number").port(port.Number)
		default:
			at.required("port name or number is required")
		}
	}
}

func validateTypedReference(at place, group *string, kind, name string) {
	at.child("apiGroup").nilOr(group, dnsSubdomain)
	at.child("kind").needs(kind, pathSegment)
	at.child("name").needs(name, pathSegment)
}

func validateClassAnnotation(at place, i *networkingv1.Ingress) {
	const key = "kubernetes.io/ingress.class"
	class, found := i.Annotations[key]
	if found && i.Spec.IngressClassName == nil {
		at.warn("annotation %q is deprecated, please use 'spec.ingressClassName' instead", key)
	} else if found && class != *i.Spec.IngressClassName {
		at.child("annotations", key).invalid(class, "must match `ingressClassName` when both are specified")
	}
}

func ingressCells(i *networkingv1.Ingress) []any {
	var hosts []string
	for _, rule := range i.Spec.Rules {
		if rule.Host != "" {
			hosts = append(hosts, rule.Host)
		}
	}
	addresses := sets.New[string]()
	for _, balancer := range i.Status.LoadBalancer.Ingress {
		addresses.Insert(cmp.Or(balancer.IP, balancer.Hostname))
	}
	ports := "80"
	if len(i.Spec.TLS) > 0 {
		ports = "80, 443"
	}
	return []any{
		i.Name, shown(i.Spec.IngressClassName, "<none>"), cmp.Or(firstFew(3, hosts, ","), "*"),
		commas(sets.List(addresses.Delete(""))), ports, age(i),
	}
}

func ingressClassKind() *Kind {
	return Definition[*networkingv1.IngressClass]{
		Version: networkingv1.SchemeGroupVersion, Resource: "ingressclasses", ClusterWide: true,
		Default: func(c *networkingv1.IngressClass) {
			if c.Spec.Parameters != nil {
				fillNil(&c.Spec.Parameters.Scope, networkingv1.IngressClassParametersReferenceScopeCluster)
			}
		},
		Generation: SpecChanged[*networkingv1.IngressClass],
		Validate: func(at place, c *networkingv1.IngressClass) {
			if len(c.Spec.Controller) > 250 {
				at.child("spec", "controller").tooLong(250)
			}
			at.add(validation.IsDomainPrefixedPath(at.child("spec", "controller").path, c.Spec.Controller))
			if c.Spec.Parameters != nil {
				validateClassParameters(at.child("spec", "parameters"), c.Spec.Parameters)
			}
		},
		ValidateUpdate: func(at place, c, old *networkingv1.IngressClass) {
			at.child("spec", "controller").immutable(c.Spec.Controller, old.Spec.Controller)
		},
		Columns: []string{"Name", "Controller", "Parameters", "Age"},
		Cells: func(c *networkingv1.IngressClass) []any {
			parameters := "<none>"
			if p := c.Spec.Parameters; p != nil {
				parameters = strings.TrimSuffix(p.Kind+"."+shown(p.APIGroup, ""), ".") + "/" + p.Name
			}
			return []any{c.Name, c.Spec.Controller, parameters, age(c)}
		},
	}.Kind()
}

func validateClassParameters(at place, p *networkingv1.IngressClassParametersReference) {
	validateTypedReference(at, p.APIGroup, p.Kind, p.Name)
	switch *p.Scope {
	case networkingv1.IngressClassParametersReferenceScopeNamespace:
		if at.child("namespace").nilOr(p.Namespace, dnsLabel); p.Namespace == nil {
			at.child("namespace").required("since `scope` is 'Namespace'")
		}
	case networkingv1.IngressClassParametersReferenceScopeCluster:
		at.child("namespace").forbiddenIf(p.Namespace != nil, "needs `scope` to be 'Namespace'")
	default:
		oneOf(at.child("scope"), *p.Scope, "Cluster", "Namespace")
	}
}

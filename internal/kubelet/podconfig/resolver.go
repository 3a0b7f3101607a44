package podconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
)

// Hostname returns a Pod's host name, and the domain that follows it if the Pod has a subdomain.
func (in *Inputs) Hostname() (name, domain string) {
	spec := &in.Pod.Spec
	if spec.HostNetwork {
		return spec.NodeName, ""
	}
	name = cmp.Or(spec.Hostname, in.Pod.Name)
	name = strings.TrimRight(name[:min(len(name), validation.DNS1123LabelMaxLength)], "-.")
	if spec.Subdomain == "" {
		return name, ""
	}
	domain = spec.Subdomain + "." + network.SearchDomains(in.Pod.Namespace)[0]
	if ptr.Deref(spec.SetHostnameAsFQDN, false) {
		return name + "." + domain, ""
	}
	return name, domain
}

// Hosts returns the text of /etc/hosts.
func (in *Inputs) Hosts() string {
	name, domain := in.Hostname()
	if domain != "" {
		name = name + "." + domain + "\t" + name
	}
	text := fmt.Sprintf("# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\n%s\t%s\n", in.PodIP, name)
	if len(in.Pod.Spec.HostAliases) > 0 {
		text += "\n# Entries added by HostAliases.\n"
	}
	for _, alias := range in.Pod.Spec.HostAliases {
		text += alias.IP + "\t" + strings.Join(alias.Hostnames, "\t") + "\n"
	}
	return text
}

// ResolvConf returns the text of /etc/resolv.conf: what the dnsPolicy gives, and then what the dnsConfig adds.
func (in *Inputs) ResolvConf() string {
	spec := &in.Pod.Spec
	var servers, domains, options []string
	switch {
	case spec.DNSPolicy == corev1.DNSNone:
	case spec.DNSPolicy == corev1.DNSDefault, spec.HostNetwork && spec.DNSPolicy != corev1.DNSClusterFirstWithHostNet:
		servers = []string{network.Gateway.String()}
	default:
		servers, domains, options = []string{network.ClusterDNS.String()}, network.SearchDomains(in.Pod.Namespace), []string{"ndots:5"}
	}
	extra := ptr.Deref(spec.DNSConfig, corev1.PodDNSConfig{})
	for _, option := range extra.Options {
		options = slices.DeleteFunc(options, func(old string) bool { return strings.HasPrefix(old, option.Name+":") })
		options = append(options, strings.TrimSuffix(option.Name+":"+ptr.Deref(option.Value, ""), ":"))
	}

	var text strings.Builder
	line := func(keyword string, words ...string) {
		if len(words) > 0 {
			fmt.Fprintln(&text, keyword, strings.Join(words, " "))
		}
	}
	line("search", slices.Concat(domains, extra.Searches)...)
	for _, server := range slices.Concat(servers, extra.Nameservers) {
		line("nameserver", server)
	}
	line("options", options...)
	return text.String()
}

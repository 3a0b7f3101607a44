package admission

import (
	"fmt"
	"slices"
	"strings"
)

// A registration is one plugin under the name that kube-apiserver's flags know it by.
type registration struct {
	name string
	// optional plugins run only when they are enabled.
	optional bool
	// mutate and validate build the plugin's part in each phase, if it has one.
	mutate, validate func(Config) plugin
}

// The plugins that the chain itself runs, since they come last or are more than a function.
const (
	mutatingWebhooks   = "MutatingAdmissionWebhook"
	validatingPolicies = "ValidatingAdmissionPolicy"
	validatingWebhooks = "ValidatingAdmissionWebhook"
	resourceQuota      = "ResourceQuota"
)

// registrations are in the order in which they run, whatever the order in a flag.
var registrations = []registration{
	{name: "AlwaysAdmit", optional: true},
	{name: "NamespaceLifecycle", mutate: namespaceLifecycle},
	{name: "LimitPodHardAntiAffinityTopology", optional: true, validate: plain(limitAntiAffinity)},
	{name: "LimitRanger", mutate: defaultResources, validate: limitResources},
	{name: "ServiceAccount", optional: true, mutate: assignServiceAccount, validate: checkServiceAccount},
	{name: "TaintNodesByCondition", mutate: plain(taintNewNode)},
	{name: "AlwaysPullImages", optional: true, mutate: plain(alwaysPull), validate: plain(requireAlwaysPull)},
	{name: "PodSecurity", validate: podSecurity},
	{name: "Priority", mutate: resolvePriority, validate: oneDefaultPriority},
	{name: "DefaultTolerationSeconds", mutate: plain(defaultTolerations)},
	{name: "ExtendedResourceToleration", optional: true, mutate: plain(tolerateExtendedResources)},
	{name: "DefaultStorageClass", mutate: defaultStorageClass},
	{name: "StorageObjectInUseProtection", mutate: plain(protectStorage)},
	{name: "OwnerReferencesPermissionEnforcement", optional: true, validate: guardOwners},
	{name: "PersistentVolumeClaimResize", validate: expandableClaim},
	{name: "RuntimeClass", mutate: applyRuntimeClass, validate: checkOverhead},
	{name: "CertificateApproval", validate: guardApproval},
	{name: "CertificateSigning", validate: guardSigning},
	{name: "CertificateSubjectRestriction", validate: plain(restrictSubject)},
	{name: "DefaultIngressClass", mutate: defaultIngressClass},
	{name: "DenyServiceExternalIPs", optional: true, validate: plain(denyExternalIPs)},
	// These three do nothing in Kubernetes either, while their feature gates are off.
	{name: "ClusterTrustBundleAttest"},
	{name: "PodTopologyLabels"},
	{name: "MutatingAdmissionPolicy"},
	{name: mutatingWebhooks},
	{name: validatingPolicies},
	{name: validatingWebhooks},
	{name: resourceQuota},
}

// unsimulated names the other plugins of Kubernetes. They are off, and cannot be enabled.
var unsimulated = []string{
	"AlwaysDeny", "EventRateLimit", "ImagePolicyWebhook", "NamespaceAutoProvision", "NamespaceExists", "NodeRestriction",
	"PodNodeSelector", "PodTolerationRestriction",
}

// plain registers a plugin that needs nothing but the request.
func plain(p plugin) func(Config) plugin { return func(Config) plugin { return p } }

// Names lists the plugins that can be enabled, in the order in which they run.
func Names() (names []string) {
	for _, r := range registrations {
		names = append(names, r.name)
	}
	return names
}

// Choose returns the names of the default plugins, with some added and some taken away.
func Choose(enable, disable []string) (chosen []string, err error) {
	for _, name := range slices.Concat(enable, disable) {
		enabled, absent := slices.Contains(enable, name), slices.Contains(unsimulated, name)
		switch {
		case enabled && slices.Contains(disable, name):
			return nil, fmt.Errorf("the admission plugin %s is both enabled and disabled", name)
		case enabled && absent:
			return nil, fmt.Errorf("the admission plugin %s is not simulated", name)
		case !absent && !slices.Contains(Names(), name):
			return nil, fmt.Errorf("no admission plugin is called %q; there are %s", name, strings.Join(Names(), ", "))
		}
	}
	for _, r := range registrations {
		if slices.Contains(enable, r.name) || !r.optional && !slices.Contains(disable, r.name) {
			chosen = append(chosen, r.name)
		}
	}
	return chosen, nil
}

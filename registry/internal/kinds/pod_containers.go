package kinds

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// eachContainer walks the ordinary containers and then the init containers.
func eachContainer(at place, spec *corev1.PodSpec) iter.Seq2[place, *corev1.Container] {
	return func(yield func(place, *corev1.Container) bool) {
		for at, c := range each(at.child("containers"), spec.Containers) {
			if !yield(at, c) {
				return
			}
		}
		each(at.child("initContainers"), spec.InitContainers)(yield)
	}
}

func validateContainers(at place, spec *corev1.PodSpec) {
	needsSome(at.child("containers"), spec.Containers)
	volumes, names := usableVolumes(spec.Volumes), sets.New[string]()
	for at, c := range eachContainer(at, spec) {
		validateContainer(at, c, volumes)
		unique(at.child("name"), c.Name, names)
	}
	validateHostPorts(at.child("containers"), spec)
	warnOfSharedPorts(at.child("containers"), spec.Containers)
	for at, c := range each(at.child("containers"), spec.Containers) {
		validateProbesAndHooks(at, c, *spec.TerminationGracePeriodSeconds)
	}
	for at, c := range each(at.child("initContainers"), spec.InitContainers) {
		if isSidecar(c) {
			validateProbesAndHooks(at, c, *spec.TerminationGracePeriodSeconds)
		} else {
			forbidProbesAndHooks(at, c, "may not be set for init containers without restartPolicy=Always")
		}
	}
	targets := names.Clone()
	for at, e := range each(at.child("ephemeralContainers"), spec.EphemeralContainers) {
		c := (*corev1.Container)(&e.EphemeralContainerCommon)
		validateContainer(at, c, volumes)
		unique(at.child("name"), c.Name, names)
		const why = "cannot be set for an Ephemeral Container"
		forbidProbesAndHooks(at, c, why)
		at.child("ports").forbiddenIf(len(c.Ports) > 0, why)
		at.child("resources").forbiddenIf(!same(c.Resources, corev1.ResourceRequirements{}), why)
		if e.TargetContainerName != "" && !targets.Has(e.TargetContainerName) {
			at.child("targetContainerName").notFound(e.TargetContainerName)
		}
	}
}

func validateContainer(at place, c *corev1.Container, volumes map[string]*corev1.Volume) {
	at.child("name").needs(c.Name, dnsLabel)
	at.child("image").needs(c.Image)
	oneOf(at.child("imagePullPolicy"), c.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	oneOf(at.child("terminationMessagePolicy"), c.TerminationMessagePolicy,
		corev1.TerminationMessageReadFile, corev1.TerminationMessageFallbackToLogsOnError)
	validateContainerPorts(at.child("ports"), c.Ports)
	validateEnv(at.child("env"), c.Env)
	validateEnvFrom(at.child("envFrom"), c.EnvFrom)
	validateMounts(at, c, volumes)
	validateRequirements(at.child("resources"), &c.Resources)
	resized := sets.New[corev1.ResourceName]()
	for i, policy := range c.ResizePolicy {
		at := at.child("resizePolicy")
		unique(at.index(i), policy.ResourceName, resized)
		needsOneOf(at, policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
		needsOneOf(at, policy.RestartPolicy, corev1.NotRequired, corev1.RestartContainer)
	}
	if c.SecurityContext != nil {
		validateContainerSecurity(at.child("securityContext"), c.SecurityContext)
	}
}

func validateContainerPorts(at place, ports []corev1.ContainerPort) {
	names := sets.New[string]()
	for at, port := range each(at, ports) {
		if port.Name != "" {
			at.child("name").is(port.Name, validation.IsValidPortName)
			unique(at.child("name"), port.Name, names)
		}
		if port.ContainerPort == 0 {
			at.child("containerPort").required("")
		} else {
			at.child("containerPort").port(port.ContainerPort)
		}
		if port.HostPort != 0 {
			at.child("hostPort").port(port.HostPort)
		}
		at.child("protocol").protocol(port.Protocol)
	}
}

func validateHostPorts(at place, spec *corev1.PodSpec) {
	taken := sets.New[string]()
	for at, c := range each(at, spec.Containers) {
		for at, port := range each(at.child("ports"), c.Ports) {
			if port.HostPort == 0 {
				continue
			}
			unique(at.child("hostPort"), fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort), taken)
			if spec.HostNetwork && port.HostPort != port.ContainerPort {
				at.child("hostPort").invalid(port.HostPort, "must match `containerPort` when `hostNetwork` is true")
			}
		}
	}
}

// warnOfSharedPorts is for those who forget that a Pod's containers have one address between them.
func warnOfSharedPorts(at place, containers []corev1.Container) {
	numbers, names := map[corev1.ContainerPort]place{}, map[string]place{}
	for at, c := range each(at, containers) {
		for at, port := range each(at.child("ports"), c.Ports) {
			unnamed := *port
			unnamed.Name = ""
			if first, found := numbers[unnamed]; found {
				at.warn("duplicate port definition with %s", first.path)
			}
			if first, found := names[port.Name]; found && port.Name != "" {
				at.warn("duplicate port name %q with %s, which is the one that Services and probes will use", port.Name, first.path)
			} else {
				names[port.Name] = at
			}
			numbers[unnamed] = at
		}
	}
}

func validateEnv(at place, env []corev1.EnvVar) {
	names := sets.New[string]()
	for at, variable := range each(at, env) {
		at.child("name").needs(variable.Name, validation.IsRelaxedEnvVarName)
		if names.Has(variable.Name) && !strings.Contains(variable.Value, "$("+variable.Name+")") {
			at.warn("hides previous definition of %q, which may be dropped when using apply", variable.Name)
		}
		names.Insert(variable.Name)
		if variable.ValueFrom != nil {
			validateEnvSource(at.child("valueFrom"), variable)
		}
	}
}

func validateEnvSource(at place, variable *corev1.EnvVar) {
	from := variable.ValueFrom
	if len(chosen(from)) != 1 {
		at.invalid("", "needs exactly one of `fieldRef`, `resourceFieldRef`, `configMapKeyRef` and `secretKeyRef`")
	} else if variable.Value != "" {
		at.invalid("", "may not be specified when `value` is not empty")
	}
	if ref := from.FieldRef; ref != nil {
		validateFieldRef(at.child("fieldRef"), ref, "metadata.name", "metadata.namespace", "metadata.uid",
			"spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	}
	if ref := from.ResourceFieldRef; ref != nil {
		validateResourceRef(at.child("resourceFieldRef"), ref)
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		at.child("configMapKeyRef", "name").is(ref.Name, dnsSubdomain)
		at.child("configMapKeyRef", "key").needs(ref.Key, dataKey)
	}
	if ref := from.SecretKeyRef; ref != nil {
		at.child("secretKeyRef", "name").is(ref.Name, dnsSubdomain)
		at.child("secretKeyRef", "key").needs(ref.Key, dataKey)
	}
}

// downwardFields are the fields that a Pod can be told about itself, in a variable or else in a file.
var downwardFields = []string{
	"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid",
	"spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName",
	"status.hostIP", "status.hostIPs", "status.phase", "status.podIP", "status.podIPs",
}

func validateFieldRef(at place, ref *corev1.ObjectFieldSelector, allowed ...string) {
	name, subscript, _ := strings.Cut(ref.FieldPath, "['")
	key, subscripted := strings.CutSuffix(subscript, "']")
	switch {
	case ref.FieldPath == "":
		at.child("fieldPath").required("")
	case ref.APIVersion != "v1":
		at.child("fieldPath").invalid(ref.FieldPath, "unsupported pod version: "+ref.APIVersion)
	case subscripted && name == "metadata.labels":
		at.is(key, labelKey)
	case subscripted && name == "metadata.annotations":
		at.is(strings.ToLower(key), labelKey)
	case !slices.Contains(downwardFields, ref.FieldPath):
		at.child("fieldPath").invalid(ref.FieldPath, "field label not supported: "+ref.FieldPath)
	default:
		oneOf(at.child("fieldPath"), ref.FieldPath, allowed...)
	}
}

func validateResourceRef(at place, ref *corev1.ResourceFieldSelector) {
	if !strings.HasPrefix(ref.Resource, "limits.hugepages-") && !strings.HasPrefix(ref.Resource, "requests.hugepages-") {
		needsOneOf(at.child("resource"), ref.Resource,
			"limits.cpu", "limits.ephemeral-storage", "limits.memory", "requests.cpu", "requests.ephemeral-storage", "requests.memory")
	}
	units := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if !strings.HasPrefix(ref.Resource, "limits.") && !strings.HasPrefix(ref.Resource, "requests.") {
		return
	}
	if strings.HasSuffix(ref.Resource, ".cpu") {
		units = []string{"1m", "1"}
	}
	if divisor := ref.Divisor; !divisor.IsZero() && !slices.Contains(units, divisor.String()) {
		at.child("divisor").invalidf(divisor.String(), "must be one of %v", units)
	}
}

func validateEnvFrom(list place, sources []corev1.EnvFromSource) {
	for at, source := range each(list, sources) {
		at.child("prefix").mayBe(source.Prefix, validation.IsRelaxedEnvVarName)
		if source.ConfigMapRef != nil {
			at.child("configMapRef", "name").needs(source.ConfigMapRef.Name, dnsSubdomain)
		}
		if source.SecretRef != nil {
			at.child("secretRef", "name").needs(source.SecretRef.Name, dnsSubdomain)
		}
		if len(chosen(source)) != 1 {
			list.invalid("", "each item needs exactly one of `configMapRef` and `secretRef`")
		}
	}
}

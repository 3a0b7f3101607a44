package kinds

import (
	"fmt"
	"iter"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// eachContainer walks all three sorts: the init containers, the ordinary ones, and the ephemeral ones.
func eachContainer(at place, spec *corev1.PodSpec) iter.Seq2[place, *corev1.Container] {
	return func(yield func(place, *corev1.Container) bool) {
		for i := range spec.InitContainers {
			if !yield(at.child("initContainers").index(i), &spec.InitContainers[i]) {
				return
			}
		}
		for i := range spec.Containers {
			if !yield(at.child("containers").index(i), &spec.Containers[i]) {
				return
			}
		}
		for i := range spec.EphemeralContainers {
			if !yield(at.child("ephemeralContainers").index(i), (*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon)) {
				return
			}
		}
	}
}

func hasContainer(spec *corev1.PodSpec, name string) bool {
	for _, c := range eachContainer(newPlace(), spec) {
		if c.Name == name {
			return true
		}
	}
	return false
}

func validateContainers(at place, spec *corev1.PodSpec, volumes map[string]*corev1.Volume) {
	for at, c := range eachContainer(at, spec) {
		validateContainer(at, c, spec, volumes)
	}
	names, hostPorts := sets.New[string](), sets.New[string]()
	for at, c := range each(at.child("containers"), spec.Containers) {
		unique(at.child("name"), c.Name, names)
		validateHostPorts(at.child("ports"), c.Ports, hostPorts, spec.HostNetwork)
		validateProbesAndHooks(at, c, *spec.TerminationGracePeriodSeconds)
	}
	for at, c := range each(at.child("initContainers"), spec.InitContainers) {
		if c.Name != "" || names.Has("") {
			unique(at.child("name"), c.Name, names)
		}
		validateHostPorts(at.child("ports"), c.Ports, sets.New[string](), false) // They run one at a time.
		if podstate.IsSidecar(*c) {
			validateProbesAndHooks(at, c, *spec.TerminationGracePeriodSeconds)
		} else {
			forbidProbesAndHooks(at, c, "may not be set for init containers without restartPolicy=Always")
		}
	}
	targets := names.Clone()
	for at, e := range each(at.child("ephemeralContainers"), spec.EphemeralContainers) {
		unique(at.child("name"), e.Name, names)
		validateEphemeralContainer(at, (*corev1.Container)(&e.EphemeralContainerCommon))
		if e.TargetContainerName != "" && !targets.Has(e.TargetContainerName) {
			at.child("targetContainerName").notFound(e.TargetContainerName)
		}
	}
}

// validateEphemeralContainer refuses whatever would change what the Pod was promised, or how it is judged.
func validateEphemeralContainer(at place, c *corev1.Container) {
	const why = "cannot be set for an Ephemeral Container"
	forbidProbesAndHooks(at, c, why)
	at.child("ports").forbiddenIf(c.Ports != nil, why)
	at.child("resources").forbiddenIf(!reflect.ValueOf(c.Resources).IsZero(), why)
	at.child("resizePolicy").forbiddenIf(c.ResizePolicy != nil, why)
	for at, mount := range each(at.child("volumeMounts"), c.VolumeMounts) {
		at.child("subPath").forbiddenIf(mount.SubPath != "", why)
		at.child("subPathExpr").forbiddenIf(mount.SubPathExpr != "", why)
	}
}

func validateContainer(at place, c *corev1.Container, spec *corev1.PodSpec, volumes map[string]*corev1.Volume) {
	at.check(c)
	portNames := sets.New[string]()
	for at, port := range each(at.child("ports"), c.Ports) {
		if len(validation.IsValidPortName(port.Name)) == 0 {
			unique(at.child("name"), port.Name, portNames)
		}
	}
	validateEnv(at.child("env"), c.Env)
	validateEnvFrom(at.child("envFrom"), c.EnvFrom)
	validateMounts(at.child("volumeMounts"), c, volumes)
	validateDevices(at.child("volumeDevices"), c, volumes)
	validateRequirements(at.child("resources"), &c.Resources, place.containerResourceName)
	validateClaimUses(at.child("resources", "claims"), c.Resources.Claims, spec)
	resized := sets.New[corev1.ResourceName]()
	for i, policy := range c.ResizePolicy {
		at := at.child("resizePolicy")
		unique(at.index(i), policy.ResourceName, resized)
		needsOneOf(at, policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
		needsOneOf(at, policy.RestartPolicy, corev1.NotRequired, corev1.RestartContainer)
		if spec.RestartPolicy == corev1.RestartPolicyNever && policy.RestartPolicy != corev1.NotRequired {
			at.invalid(policy.RestartPolicy, "must be NotRequired in a Pod that never restarts")
		}
	}
	if c.SecurityContext != nil {
		validateContainerSecurity(at.child("securityContext"), c.SecurityContext)
	}
}

func validateHostPorts(at place, ports []corev1.ContainerPort, taken sets.Set[string], hostNetwork bool) {
	for at, port := range each(at, ports) {
		if port.HostPort == 0 {
			continue
		}
		unique(at.child("hostPort"), fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort), taken)
		if hostNetwork && port.HostPort != port.ContainerPort {
			at.child("hostPort").invalid(port.HostPort, "must match `containerPort` when `hostNetwork` is true")
		}
	}
}

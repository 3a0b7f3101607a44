package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// warnOfPod points out what is allowed in a Pod or a template, but probably not what was meant.
func warnOfPod(at place, annotations map[string]string, spec *corev1.PodSpec) {
	if len(annotations) > 0 {
		warnOfAnnotations(at, annotations, spec)
	}
	at = at.child("spec")
	warnOfPlacement(at, spec)
	warnOfPorts(at, spec)
	for at, volume := range each(at.child("volumes"), spec.Volumes) {
		warnOfVolume(at, volume)
	}
	for at, c := range eachContainer(at, spec) {
		warnOfEnv(at.child("env"), c.Env)
		warnOfBytes(at.child("resources", "limits"), c.Resources.Limits)
		warnOfBytes(at.child("resources", "requests"), c.Resources.Requests)
	}
	warnOfBytes(at.child("overhead"), spec.Overhead)
	if *spec.TerminationGracePeriodSeconds < 0 {
		at.child("terminationGracePeriodSeconds").warn("a negative value is treated as 1")
	}
	secrets, addresses := sets.New[string](), sets.New[string]()
	for at, secret := range each(at.child("imagePullSecrets"), spec.ImagePullSecrets) {
		at.child("name").warnOfRepeat(secret.Name, secrets)
		if secret.Name == "" {
			at.child("name").warn(`invalid empty name ""`)
		}
	}
	for at, alias := range each(at.child("hostAliases"), spec.HostAliases) {
		at.child("ip").warnOfRepeat(alias.IP, addresses)
	}
}

func (p place) warnOfRepeat(value string, seen sets.Set[string]) {
	if seen.Has(value) {
		p.warn("duplicate value %q", value)
	}
	seen.Insert(value)
}

func warnOfAnnotations(pod place, annotations map[string]string, spec *corev1.PodSpec) {
	ignored := func(key, advice string, unlessField bool) {
		if _, found := annotations[key]; found && !unlessField {
			pod.child("metadata", "annotations").key(key).warn("%s", advice)
		}
	}
	const seccomp, sysctls = `has no effect; use the "seccompProfile" field`, `has no effect; use the "sysctls" field`
	ignored("scheduler.alpha.kubernetes.io/critical-pod", `has no effect; use the "priorityClassName" field`, false)
	ignored("security.alpha.kubernetes.io/sysctls", sysctls, false)
	ignored("security.alpha.kubernetes.io/unsafe-sysctls", sysctls, false)
	ignored(corev1.SeccompPodAnnotationKey, seccomp, spec.SecurityContext.SeccompProfile != nil)
	for _, c := range eachContainer(pod, spec) {
		context := orEmpty(c.SecurityContext)
		ignored(seccompPrefix+c.Name, seccomp, context.SeccompProfile != nil)
		if isTemplate := pod.path != nil; isTemplate { // A Pod was warned when its annotations were adopted.
			ignored(appArmorPrefix+c.Name, appArmorAdvice, context.AppArmorProfile != nil || spec.SecurityContext.AppArmorProfile != nil)
		}
	}
}

func warnOfPlacement(at place, spec *corev1.PodSpec) {
	for key := range spec.NodeSelector {
		at.child("nodeSelector").key(key).warnOfNodeLabel(key)
	}
	for at, constraint := range each(at.child("topologySpreadConstraints"), spec.TopologySpreadConstraints) {
		at.child("topologyKey").warnOfNodeLabel(constraint.TopologyKey)
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return
	}
	at = at.child("affinity", "nodeAffinity")
	for at, term := range each(at.child(mustHold, "nodeSelectorTerms"), requiredNodeTerms(spec)) {
		at.warnOfNodeTerm(term)
	}
	for at, term := range each(at.child(shouldHold), spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) {
		at.child("preference").warnOfNodeTerm(&term.Preference)
		for at, requirement := range each(at.child("preference", "matchExpressions"), term.Preference.MatchExpressions) {
			for at, value := range each(at.child("values"), requirement.Values) {
				if len(labelValue(*value)) > 0 {
					at.warn("no label can have the value %q", *value)
				}
			}
		}
	}
}

// warnOfPorts is for those who forget that a Pod's containers have one address between them.
func warnOfPorts(at place, spec *corev1.PodSpec) {
	type use struct {
		at place
		*corev1.ContainerPort
	}
	var earlier []use
	for at, c := range eachContainer(at, spec) {
		for at, port := range each(at.child("ports"), c.Ports) {
			if port.HostIP != "" && port.HostPort == 0 {
				at.warn("hostIP has no effect without hostPort")
			}
			for _, other := range earlier {
				if clash(port, other.ContainerPort) {
					at.warn("duplicate port definition with %s", other.at.path)
				}
				if port.Name != "" && port.Name == other.Name {
					at.warn("duplicate port name %q with %s, which is the one that Services and probes will use", port.Name, other.at.path)
				}
			}
			earlier = append(earlier, use{at, port})
		}
	}
}

// clash lets one port be published twice, at two places on the node that cannot be confused.
func clash(a, b *corev1.ContainerPort) bool {
	if a.ContainerPort != b.ContainerPort || a.Protocol != b.Protocol {
		return false
	}
	return a.HostPort == 0 || b.HostPort == 0 || a.HostPort == b.HostPort && (a.HostIP == b.HostIP || a.HostIP == "" || b.HostIP == "")
}

func warnOfEnv(at place, env []corev1.EnvVar) {
	names := sets.New[string]()
	for at, variable := range each(at, env) {
		if earlier := "$(" + variable.Name + ")"; names.Has(variable.Name) && (variable.Value == earlier || !strings.Contains(variable.Value, earlier)) {
			at.warn("hides previous definition of %q, which may be dropped when using apply", variable.Name)
		}
		names.Insert(variable.Name)
	}
}

func warnOfBytes(at place, list corev1.ResourceList) {
	for name, quantity := range list {
		if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
			at.key(string(name)).warnOfMillibytes(quantity)
		}
	}
}

func warnOfVolume(at place, v *corev1.Volume) {
	for _, source := range chosen(&v.VolumeSource) {
		switch source {
		case "storageos":
			source = "storageOS"
			fallthrough
		case "cephfs", "flocker", "gitRepo", "glusterfs", "photonPersistentDisk", "quobyte", "rbd", "scaleIO":
			at.child(source).warn("deprecated, and no longer mounted by Kubernetes")
		}
	}
	if slices.Contains(orEmpty(v.Projected).Sources, corev1.VolumeProjection{}) {
		at.root().warn("volume %q (Projected) has no sources provided", v.Name)
	}
	files := filesOf(v)
	for i, file := range files {
		for _, other := range files[:i] {
			if a, b := strings.TrimRight(file, "/")+"/", strings.TrimRight(other, "/")+"/"; strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				at.root().warn("volume %q: overlapping paths: %q with %q", v.Name, other, file)
				return
			}
		}
	}
}

// filesOf returns the paths that a volume names for the files that the kubelet writes into it.
func filesOf(v *corev1.Volume) []string {
	files := projectedFiles(corev1.VolumeProjection{
		ConfigMap:   &corev1.ConfigMapProjection{Items: orEmpty(v.ConfigMap).Items},
		Secret:      &corev1.SecretProjection{Items: orEmpty(v.Secret).Items},
		DownwardAPI: &corev1.DownwardAPIProjection{Items: orEmpty(v.DownwardAPI).Items},
	})
	for _, source := range orEmpty(v.Projected).Sources {
		files = append(files, projectedFiles(source)...)
		if token := source.ServiceAccountToken; token != nil {
			files = append(files, token.Path)
		}
	}
	return files
}

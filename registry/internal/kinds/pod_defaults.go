package kinds

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// defaultPod adds the defaults that a Pod gets and a template does not.
func defaultPod(pod *corev1.Pod) {
	spec := &pod.Spec
	defaultPodSpec(spec)
	fillNil(&spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	if *spec.TerminationGracePeriodSeconds < 0 {
		spec.TerminationGracePeriodSeconds = new(int64(1))
	}
	for c := range containersOf(spec) {
		fillMissing(&c.Resources.Requests, c.Resources.Limits)
		for i := range c.Ports {
			if spec.HostNetwork {
				fill(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
			}
		}
	}
	if spec.Resources != nil {
		defaultSharedResources(pod)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses, pod.Status.EphemeralContainerStatuses) {
		roundUp(status.AllocatedResources, orEmpty(status.Resources).Limits, orEmpty(status.Resources).Requests)
	}
	// podIP is older than podIPs, and wins if they disagree.
	if status := &pod.Status; status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP) {
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	} else if len(status.PodIPs) > 0 {
		status.PodIP = status.PodIPs[0].IP
	}
}

// containersOf walks the init containers and then the ordinary ones.
func containersOf(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// defaultPodSpec adds to the defaults in schemas/rules, which have been filled in by now.
func defaultPodSpec(spec *corev1.PodSpec) {
	fill(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&spec.DNSPolicy, corev1.DNSClusterFirst)
	fill(&spec.SchedulerName, corev1.DefaultSchedulerName)
	fillNil(&spec.SecurityContext, corev1.PodSecurityContext{})
	fillNil(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	roundUp(spec.Overhead)
	if spec.Resources != nil {
		roundUp(spec.Resources.Limits, spec.Resources.Requests)
	}
	for c := range containersOf(spec) {
		defaultContainer(c)
	}
	for i := range spec.EphemeralContainers {
		defaultContainer((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
}

func defaultContainer(c *corev1.Container) {
	if c.ImagePullPolicy == "" {
		c.ImagePullPolicy = pullPolicyFor(c.Image)
	}
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	roundUp(c.Resources.Limits, c.Resources.Requests)
}

// pullPolicyFor has a node fetch an image anew each time if its name is one that moves: "latest", or no tag at all.
func pullPolicyFor(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if len(name) == 64 && strings.Trim(name, "0123456789abcdef") == "" { // an image's ID
		return corev1.PullIfNotPresent
	}
	repository := strings.TrimSuffix(name, ":latest")
	if !strings.Contains(repository, "/") {
		repository = "library/" + repository
	}
	if (tag == "latest" || !tagged && !pinned) && imageName().MatchString(name) && len(repository) <= 255 {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

// imageName matches a registry's host if there is one, a path in lower case, and perhaps a tag.
var imageName = sync.OnceValue(func() *regexp.Regexp {
	const label, word = `[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?`, `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
	return regexp.MustCompile(`^(` + label + `(\.` + label + `)*(:[0-9]+)?/)?` + word + `(/` + word + `)*(:latest)?$`)
})

func defaultVolume(v *corev1.VolumeSource) {
	if *v == (corev1.VolumeSource{}) {
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	}
	if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
		defaultClaimSpec(&v.Ephemeral.VolumeClaimTemplate.Spec)
	}
}

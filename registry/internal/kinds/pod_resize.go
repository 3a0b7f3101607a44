package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// A running Pod's cpu and memory can be changed, through its resize subresource.

func keepOnlyResize(pod, old *corev1.Pod) {
	containers, inits := pod.Spec.Containers, pod.Spec.InitContainers
	revert(pod, old)
	resize(&pod.Spec.Containers, containers)
	resize(&pod.Spec.InitContainers, inits)
}

func resize(list *[]corev1.Container, asked []corev1.Container) {
	if !sameNames(*list, asked) {
		*list = asked // validateResize refuses it.
		return
	}
	for i, c := range asked {
		(*list)[i].Resources, (*list)[i].ResizePolicy = c.Resources, c.ResizePolicy
	}
}

func sameNames(a, b []corev1.Container) bool {
	return slices.EqualFunc(a, b, func(a, b corev1.Container) bool { return a.Name == b.Name })
}

func validateResize(at place, pod, old *corev1.Pod) {
	if isMirror(old) || isWindows(&old.Spec) || old.Spec.Resources != nil {
		at.child("").forbidden("a Pod cannot be resized if it is static, is for Windows, or has resources as a whole")
		return
	}
	validatePod(at, pod)
	at.hush()
	at = at.child("spec")
	if class := qualityOfService(&pod.Spec); class != old.Status.QOSClass {
		at.invalid(class, "Pod QOS Class may not change as a result of resizing")
	}
	// A kubelet that can resize reports the resources of each container that it runs.
	running := slices.IndexFunc(old.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	at.forbiddenIf(running >= 0 && old.Status.ContainerStatuses[running].Resources == nil, "Pod running on node without support for resize")
	before := at.faults()
	validateSameContainers(at.child("containers"), pod.Spec.Containers, old.Spec.Containers)
	validateSameContainers(at.child("initContainers"), pod.Spec.InitContainers, old.Spec.InitContainers)
	if at.faults() > before {
		return
	}
	for i, c := range pod.Spec.Containers {
		validateResized(at, at.child("containers").index(i), &c, &old.Spec.Containers[i])
	}
	for i, c := range pod.Spec.InitContainers {
		if was := old.Spec.InitContainers[i]; podstate.IsSidecar(c) {
			validateResized(at, at.child("initContainers").index(i), &c, &was)
		} else {
			at.forbiddenIf(!same(c, was), "of the init containers, only sidecars can be resized")
		}
	}
}

func validateSameContainers(at place, containers, old []corev1.Container) {
	if len(containers) != len(old) {
		at.forbidden("containers may not be added or removed on resize")
		return
	}
	for i, c := range containers {
		at.index(i).child("name").forbiddenIf(c.Name != old[i].Name, "containers may not be renamed or reordered on resize")
	}
}

const onlyCPUAndMemory = "only cpu and memory resources are mutable"

func validateResized(spec, container place, c, old *corev1.Container) {
	// As in Kubernetes, a container that has claims is refused even if they stay as they are.
	spec.forbiddenIf(len(old.Resources.Claims) > 0 || !same(c.ResizePolicy, old.ResizePolicy), onlyCPUAndMemory)
	validateResizedList(spec, container.child("resources", "requests"), c.Resources.Requests, old.Resources.Requests)
	validateResizedList(spec, container.child("resources", "limits"), c.Resources.Limits, old.Resources.Limits)
}

func validateResizedList(spec, at place, list, old corev1.ResourceList) {
	if old == nil {
		return // Kubernetes lets a container that had nothing ask for anything.
	}
	names, oldNames := sets.KeySet(list), sets.KeySet(old)
	at.forbiddenIf(!names.IsSuperset(oldNames), "cannot be removed")
	for name := range names.Union(oldNames) {
		spec.forbiddenIf(!isCPUOrMemory(name) && (names.Has(name) != oldNames.Has(name) || !list[name].Equal(old[name])), onlyCPUAndMemory)
	}
}

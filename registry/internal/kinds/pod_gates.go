package kinds

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// podSpecOf returns the spec in a Pod or a workload. It gives an empty one for a nil pointer, which is the old of a create.
func podSpecOf(obj Object) *corev1.PodSpec {
	switch obj := obj.(type) {
	case *corev1.Pod:
		return &orEmpty(obj).Spec
	case *corev1.PodTemplate:
		return &orEmpty(obj).Template.Spec
	case *corev1.ReplicationController:
		return &orEmpty(orEmpty(obj).Spec.Template).Spec
	case *appsv1.ReplicaSet:
		return &orEmpty(obj).Spec.Template.Spec
	case *appsv1.Deployment:
		return &orEmpty(obj).Spec.Template.Spec
	case *appsv1.StatefulSet:
		return &orEmpty(obj).Spec.Template.Spec
	case *appsv1.DaemonSet:
		return &orEmpty(obj).Spec.Template.Spec
	case *batchv1.Job:
		return &orEmpty(obj).Spec.Template.Spec
	default:
		return &orEmpty(obj.(*batchv1.CronJob)).Spec.JobTemplate.Spec.Template.Spec
	}
}

// dropGated drops the parts of a Pod spec that are behind closed feature gates, where that takes more than a row.
func dropGated[T Object](obj, old T) {
	spec := podSpecOf(obj)
	for i := range spec.Containers {
		spec.Containers[i].RestartPolicy = nil // Only a sidecar has its own way to restart.
	}
	for c := range containersOf(spec) {
		if !podstate.IsSidecar(*c) {
			c.RestartPolicy = nil
		}
	}
	for _, c := range eachContainer(newPlace(), spec) {
		if hooks := c.Lifecycle; hooks != nil && hooks.StopSignal != nil && !sendsStopSignals(podSpecOf(old)) {
			if hooks.StopSignal = nil; *hooks == (corev1.Lifecycle{}) {
				c.Lifecycle = nil
			}
		}
	}
	dropImageVolumes(spec, old)
}

func sendsStopSignals(spec *corev1.PodSpec) bool {
	for c := range containersOf(spec) {
		if orEmpty(c.Lifecycle).StopSignal != nil {
			return true
		}
	}
	return false
}

// dropImageVolumes takes their mounts away too.
func dropImageVolumes(spec *corev1.PodSpec, old Object) {
	isImage := func(v corev1.Volume) bool { return v.Image != nil }
	if !slices.ContainsFunc(spec.Volumes, isImage) || slices.ContainsFunc(podSpecOf(old).Volumes, isImage) {
		return
	}
	images := sets.New[string]()
	for _, volume := range spec.Volumes {
		if isImage(volume) {
			images.Insert(volume.Name)
		}
	}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, isImage)
	for _, c := range eachContainer(newPlace(), spec) {
		c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return images.Has(m.Name) })
	}
}

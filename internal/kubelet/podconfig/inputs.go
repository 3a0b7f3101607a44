package podconfig

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Inputs are a Pod and all that it refers to, at one moment. They are never changed.
type Inputs struct {
	Pod           *corev1.Pod
	HostIP, PodIP string
	Allocatable   corev1.ResourceList // of the node, which stands in for a limit that is not set

	// An object that does not exist is absent or nil.
	ConfigMaps map[string]*corev1.ConfigMap
	Secrets    map[string]*corev1.Secret
	Tokens     map[TokenKey]Token

	// AllOptional lets every reference be missing.
	AllOptional bool
}

// A TokenKey is where a token goes: in which volume, and at what path.
type TokenKey struct{ Volume, Path string }

// A Token is a service account's, or the reason why there is none.
type Token struct {
	Value   string
	Refresh time.Time // when to ask for a new one
	Err     error
}

// References names the objects that a Pod's variables and volumes come from. A name may come more than once.
func References(pod *corev1.Pod) (configMaps, secrets []string) {
	for _, c := range Containers(pod) {
		for _, from := range c.EnvFrom {
			if from.ConfigMapRef != nil {
				configMaps = append(configMaps, from.ConfigMapRef.Name)
			} else if from.SecretRef != nil {
				secrets = append(secrets, from.SecretRef.Name)
			}
		}
		for _, variable := range c.Env {
			if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
				configMaps = append(configMaps, from.ConfigMapKeyRef.Name)
			} else if from != nil && from.SecretKeyRef != nil {
				secrets = append(secrets, from.SecretKeyRef.Name)
			}
		}
	}
	for i := range pod.Spec.Volumes {
		sources, _, _ := Projections(&pod.Spec.Volumes[i])
		for _, source := range sources {
			if source.ConfigMap != nil {
				configMaps = append(configMaps, source.ConfigMap.Name)
			} else if source.Secret != nil {
				secrets = append(secrets, source.Secret.Name)
			}
		}
	}
	return configMaps, secrets
}

// Containers returns a Pod's init containers, then its ordinary ones, and then the ephemeral ones.
func Containers(pod *corev1.Pod) (all []*corev1.Container) {
	for i := range pod.Spec.InitContainers {
		all = append(all, &pod.Spec.InitContainers[i])
	}
	for i := range pod.Spec.Containers {
		all = append(all, &pod.Spec.Containers[i])
	}
	for i := range pod.Spec.EphemeralContainers {
		all = append(all, (*corev1.Container)(&pod.Spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	return all
}

// Container returns the container of a name, or nil.
func Container(pod *corev1.Pod, name string) *corev1.Container {
	all := Containers(pod)
	if i := slices.IndexFunc(all, func(c *corev1.Container) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (in *Inputs) optional(flag *bool) bool { return in.AllOptional || flag != nil && *flag }

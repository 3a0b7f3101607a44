package podconfig

import (
	"fmt"
	"io/fs"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// Projections returns the sources of a volume that the kubelet fills, and the mode of its files. A ConfigMap,
// Secret or downward API volume is a projected one with a single source.
func Projections(v *corev1.Volume) (sources []corev1.VolumeProjection, mode *int32, projected bool) {
	var only corev1.VolumeProjection
	switch {
	case v.Projected != nil:
		return v.Projected.Sources, v.Projected.DefaultMode, true
	case v.ConfigMap != nil:
		mode, only.ConfigMap = v.ConfigMap.DefaultMode, &corev1.ConfigMapProjection{
			LocalObjectReference: v.ConfigMap.LocalObjectReference, Items: v.ConfigMap.Items, Optional: v.ConfigMap.Optional,
		}
	case v.Secret != nil:
		mode, only.Secret = v.Secret.DefaultMode, &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: v.Secret.SecretName}, Items: v.Secret.Items, Optional: v.Secret.Optional,
		}
	case v.DownwardAPI != nil:
		mode, only.DownwardAPI = v.DownwardAPI.DefaultMode, &corev1.DownwardAPIProjection{Items: v.DownwardAPI.Items}
	default:
		return nil, nil, false
	}
	return []corev1.VolumeProjection{only}, mode, true
}

// A projection gathers the files of one volume.
type projection struct {
	*Inputs
	volume string
	mode   int32
	files  map[string]vfs.File
}

// Files returns the content of a projected volume, by path.
func (in *Inputs) Files(v *corev1.Volume) (map[string]vfs.File, error) {
	sources, mode, _ := Projections(v)
	p := projection{in, v.Name, ptr.Deref(mode, corev1.ProjectedVolumeSourceDefaultMode), map[string]vfs.File{}}
	for _, source := range sources {
		var err error
		switch {
		case source.ConfigMap != nil:
			err = p.addConfigMap(source.ConfigMap)
		case source.Secret != nil:
			err = p.addSecret(source.Secret)
		case source.DownwardAPI != nil:
			err = p.addFields(source.DownwardAPI.Items)
		case source.ServiceAccountToken != nil:
			err = p.addToken(source.ServiceAccountToken.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	return p.files, nil
}

func (p projection) add(path string, data []byte, mode *int32) {
	file := vfs.File{Data: data, Mode: fs.FileMode(ptr.Deref(mode, p.mode))}
	if group := FSGroup(p.Pod); group != nil {
		file.GID, file.Mode = *group, file.Mode|0o440
	}
	p.files[path] = file
}

// FSGroup returns the group that a Pod's volumes are given to, or nil.
func FSGroup(pod *corev1.Pod) *int64 {
	if pod.Spec.SecurityContext == nil {
		return nil
	}
	return pod.Spec.SecurityContext.FSGroup
}

func (p projection) addConfigMap(source *corev1.ConfigMapProjection) error {
	configMap := p.ConfigMaps[source.Name]
	if configMap == nil {
		return p.missing("configmap", source.Name, source.Optional)
	}
	data := map[string][]byte{}
	maps.Copy(data, configMap.BinaryData)
	for key, text := range configMap.Data {
		data[key] = []byte(text)
	}
	return p.addKeys(data, source.Items, source.Optional, "configmap references non-existent config key")
}

func (p projection) addSecret(source *corev1.SecretProjection) error {
	secret := p.Secrets[source.Name]
	if secret == nil {
		return p.missing("secret", source.Name, source.Optional)
	}
	return p.addKeys(secret.Data, source.Items, source.Optional, "references non-existent secret key")
}

// addKeys makes a file of each key, or only of those that the items name.
func (p projection) addKeys(data map[string][]byte, items []corev1.KeyToPath, optional *bool, complaint string) error {
	if len(items) == 0 {
		for key, value := range data {
			p.add(key, value, nil)
		}
	}
	for _, item := range items {
		if value, exists := data[item.Key]; exists {
			p.add(item.Path, value, item.Mode)
		} else if !p.optional(optional) {
			return fmt.Errorf("%s: %s", complaint, item.Key)
		}
	}
	return nil
}

func (p projection) addFields(items []corev1.DownwardAPIVolumeFile) (err error) {
	for _, item := range items {
		var text string
		if item.FieldRef != nil {
			text = p.field(item.FieldRef.FieldPath)
		} else if item.ResourceFieldRef != nil {
			if text, err = p.resource(nil, item.ResourceFieldRef); err != nil {
				return err
			}
		}
		p.add(item.Path, []byte(text), item.Mode)
	}
	return nil
}

func (p projection) addToken(path string) error {
	token := p.Tokens[TokenKey{p.volume, path}]
	if token.Value != "" {
		p.add(path, []byte(token.Value), nil)
	} else if token.Err != nil && !p.AllOptional {
		return fmt.Errorf("failed to fetch token: %w", token.Err)
	}
	return nil
}

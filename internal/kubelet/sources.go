package kubelet

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// sources are the caches of what Pods refer to. Each is filled when the first Pod needs it.
type sources struct {
	configMaps loop.Lazy[*corev1.ConfigMap]
	secrets    loop.Lazy[*corev1.Secret]
	claims     loop.Lazy[*corev1.PersistentVolumeClaim]
	volumes    loop.Lazy[*corev1.PersistentVolume]
}

// watchSources has a change to an object wake the Pods that refer to it.
func (f *Fleet) watchSources(c *loop.Controller) {
	usersOf := f.pods.Index(func(pod *corev1.Pod) (keys []string) {
		configMaps, secrets := podconfig.References(pod)
		for kind, names := range map[string][]string{"configmap": configMaps, "secret": secrets, "claim": claimsOf(pod)} {
			for _, name := range names {
				keys = append(keys, kind+"/"+pod.Namespace+"/"+name)
			}
		}
		return keys
	})
	users := func(kind string, key loop.Key) (keys []loop.Key) {
		for _, pod := range usersOf(kind + "/" + key.String()) {
			if f.byName[pod.Spec.NodeName] != nil {
				keys = append(keys, loop.KeyOf(pod))
			}
		}
		return keys
	}
	f.configMaps = loop.WatchLazily(c, func(old, now *corev1.ConfigMap) []loop.Key { return users("configmap", loop.KeyOf(cmp.Or(now, old))) })
	f.secrets = loop.WatchLazily(c, func(old, now *corev1.Secret) []loop.Key { return users("secret", loop.KeyOf(cmp.Or(now, old))) })
	f.claims = loop.WatchLazily(c, func(old, now *corev1.PersistentVolumeClaim) []loop.Key {
		return users("claim", loop.KeyOf(cmp.Or(now, old)))
	})
	f.volumes = loop.WatchLazily(c, func(old, now *corev1.PersistentVolume) []loop.Key {
		if now == nil {
			f.locked(func() { f.disks.wipe(old) })
			return nil
		}
		claim := ptr.Deref(now.Spec.ClaimRef, corev1.ObjectReference{})
		return users("claim", loop.Key{Namespace: claim.Namespace, Name: claim.Name})
	})
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

// syncSources waits for the caches that a Pod needs, since an empty one would say that its objects are missing.
func (f *Fleet) syncSources(ctx context.Context, pod *corev1.Pod) (err error) {
	configMaps, secrets := podconfig.References(pod)
	if len(configMaps) > 0 {
		err = f.configMaps.Sync(ctx)
	}
	if len(secrets) > 0 {
		err = errors.Join(err, f.secrets.Sync(ctx))
	}
	if len(claimsOf(pod)) > 0 {
		err = errors.Join(err, f.claims.Sync(ctx), f.volumes.Sync(ctx))
	}
	return err
}

// inputs returns the Pod and what it refers to, as the caches have them now.
func (s *sandbox) inputs() *podconfig.Inputs {
	configMaps, secrets := podconfig.References(s.pod)
	return &podconfig.Inputs{
		Pod: s.pod, HostIP: s.machine.address.String(), PodIP: s.address.String(), Allocatable: s.node().Status.Allocatable,
		ConfigMaps: lookUp(s.fleet.configMaps, s.pod.Namespace, configMaps),
		Secrets:    lookUp(s.fleet.secrets, s.pod.Namespace, secrets),
		Tokens:     s.tokens, AllOptional: s.skipsChecks(),
	}
}

func lookUp[T loop.Object](cache loop.Lazy[T], namespace string, names []string) map[string]T {
	if len(names) == 0 {
		return nil
	}
	found := map[string]T{}
	for _, name := range names {
		found[name], _ = cache.Get(loop.Key{Namespace: namespace, Name: name})
	}
	return found
}

// linkedServices returns the Services for which a container gets variables, if it starts now.
func (s *sandbox) linkedServices() []*corev1.Service {
	linked := slices.DeleteFunc(s.fleet.network.Services(metav1.NamespaceDefault), func(service *corev1.Service) bool { return !network.IsAPI(service) })
	if ptr.Deref(s.pod.Spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks) {
		linked = append(linked, s.fleet.network.Services(s.pod.Namespace)...)
	}
	return linked
}

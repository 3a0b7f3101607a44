package volumes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	provisioner       = "minikube-api/simulated"
	defaultAnnotation = "storageclass.kubernetes.io/is-default-class"
)

// firstClass is the key under which a cluster that has no StorageClass is given one.
var firstClass = loop.Key{Name: "(default class)"}

type binder struct {
	*loop.Controller
	claims  loop.Informer[*corev1.PersistentVolumeClaim]
	volumes loop.Informer[*corev1.PersistentVolume]
	classes loop.Informer[*storagev1.StorageClass]

	volumesFor    func(claim string) []*corev1.PersistentVolume // or, for no claim, those that are free
	claimsByPhase func(phase string) []*corev1.PersistentVolumeClaim
	users         func(claim string) []*corev1.Pod
}

// Binder returns the reconciler of claims, whose keys have a namespace, and of volumes, whose keys have none.
func Binder(c *loop.Controller) loop.Reconciler {
	c.Component, c.Workers = "persistentvolume-controller", 1
	b := &binder{Controller: c}
	b.claims = loop.Watch(c, func(claim *corev1.PersistentVolumeClaim) []loop.Key {
		return append(objects.Keys(b.volumesFor(loop.KeyOf(claim).String())), loop.KeyOf(claim))
	})
	b.claimsByPhase = b.claims.Index(func(claim *corev1.PersistentVolumeClaim) []string { return []string{string(claim.Status.Phase)} })
	b.volumes = loop.RequireFresh(c, loop.Watch(c, func(volume *corev1.PersistentVolume) []loop.Key {
		if ref := volume.Spec.ClaimRef; ref != nil {
			return append(loop.Self(volume), loop.Key{Namespace: ref.Namespace, Name: ref.Name})
		}
		return append(loop.Self(volume), b.pending()...)
	}))
	b.volumesFor = b.volumes.Index(func(volume *corev1.PersistentVolume) []string {
		ref := ptr.Deref(volume.Spec.ClaimRef, corev1.ObjectReference{})
		return []string{loop.Key{Namespace: ref.Namespace, Name: ref.Name}.String()}
	})
	b.classes = loop.Watch(c, func(*storagev1.StorageClass) []loop.Key { return b.pending() })
	b.users = loop.Watch(c, claimsOf).Index(func(pod *corev1.Pod) []string { return objects.Strings(claimsOf(pod)) })
	c.Wake(context.Background(), firstClass)
	return b.reconcile
}

func (b *binder) reconcile(ctx context.Context, key loop.Key) (err error) {
	if key == firstClass {
		err = b.offerClass(ctx)
	} else if claim, ok := b.claims.Get(key); ok {
		err = b.syncClaim(ctx, claim.DeepCopy())
	} else if volume, ok := b.volumes.Get(key); ok {
		err = b.syncVolume(ctx, volume.DeepCopy())
	}
	return objects.IgnoreGone(err)
}

func (b *binder) pending() []loop.Key {
	return objects.Keys(b.claimsByPhase(string(corev1.ClaimPending)))
}

// claimsOf returns the claims that the Pod is using. It has a hold on them from when it has a node until it is
// gone. An ephemeral volume's goes a moment earlier, or a deletion in the foreground would wait for itself.
func claimsOf(pod *corev1.Pod) (keys []loop.Key) {
	stopped := objects.Deleting(pod) && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) == 0
	for _, volume := range pod.Spec.Volumes {
		if key, ok := objects.ClaimOf(pod, &volume); ok && pod.Spec.NodeName != "" && (volume.Ephemeral == nil || !stopped) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (b *binder) offerClass(ctx context.Context) error {
	if len(b.classes.All()) > 0 {
		return nil
	}
	_, err := b.Client().StorageV1().StorageClasses().Create(ctx, &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{defaultAnnotation: "true"}},
		Provisioner: provisioner,
	}, metav1.CreateOptions{})
	return err
}

// defaultClass returns the newest of the classes that are marked as the default, or nil.
func (b *binder) defaultClass() (newest *storagev1.StorageClass) {
	for _, class := range b.classes.All() {
		if isDefault(class) && (newest == nil || newest.CreationTimestamp.Before(&class.CreationTimestamp)) {
			newest = class
		}
	}
	return newest
}

func isDefault(class *storagev1.StorageClass) bool {
	return class.Annotations[defaultAnnotation] == "true"
}

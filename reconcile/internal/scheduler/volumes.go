package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	storagehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A volume may be reachable from only some nodes. If a claim is bound first, the Pod must follow the volume. If
// its class waits for the first consumer, the scheduler chooses node and volume together: it points a free volume
// at the claim, or names the node to the provisioner. The volume binder does the rest.

// A binding is the volume chosen for a claim, or nil if one is to be provisioned.
type binding struct {
	claim  *corev1.PersistentVolumeClaim
	volume *corev1.PersistentVolume
}

func (s *scheduler) watchStorage() {
	s.pendingOn = s.pods.Index(func(pod *corev1.Pod) (claims []string) {
		if ours(pod) {
			claims = objects.Strings(objects.ClaimsOf(pod))
		}
		return claims
	})
	s.claims = loop.WatchChanges(s.Controller, locked(s, func(old, now *corev1.PersistentVolumeClaim) []loop.Key {
		return s.activate(objects.Keys(s.pendingOn(loop.KeyOf(cmp.Or(now, old)).String()))...)
	}))
	s.volumes = loop.WatchChanges(s.Controller, locked(s, func(old, now *corev1.PersistentVolume) []loop.Key {
		if old != nil && old.Spec.ClaimRef == nil || cmp.Or(now, old).Spec.ClaimRef == nil {
			return s.retryAll()
		}
		return s.activate(objects.Keys(s.pendingOn(claimOrClass(cmp.Or(now, old))))...)
	}))
	s.volumesFor = s.volumes.Index(func(volume *corev1.PersistentVolume) []string { return []string{claimOrClass(volume)} })
	s.classes = loop.WatchChanges(s.Controller, locked(s, func(_, _ *storagev1.StorageClass) []loop.Key { return s.retryAll() }))
}

// claimOrClass says who may have a volume.
func claimOrClass(volume *corev1.PersistentVolume) string {
	if ref := volume.Spec.ClaimRef; ref != nil {
		return ref.Namespace + "/" + ref.Name
	}
	return storagehelper.GetPersistentVolumeClass(volume)
}

// findClaims looks up the Pod's claims, smallest first, or gives the reason why the Pod must wait.
func (s *scheduler) findClaims(p *podInfo) error {
	for _, mount := range p.pod.Spec.Volumes {
		key, ok := objects.ClaimOf(p.pod, &mount)
		if !ok {
			continue
		}
		claim, ok := s.claims.Get(key)
		switch {
		case !ok && mount.Ephemeral != nil:
			return fmt.Errorf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", key.Name)
		case !ok:
			return fmt.Errorf("persistentvolumeclaim %q not found", key.Name)
		case claim.Status.Phase == corev1.ClaimLost:
			return fmt.Errorf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", key.Name, claim.Spec.VolumeName)
		case objects.Deleting(claim):
			return fmt.Errorf("persistentvolumeclaim %q is being deleted", key.Name)
		case mount.Ephemeral != nil && !metav1.IsControlledBy(claim, p.pod):
			return ephemeral.VolumeIsForPod(p.pod, claim)
		case !bound(claim) && (claim.Spec.VolumeName != "" || s.waitingClass(claim) == nil):
			return errors.New("pod has unbound immediate PersistentVolumeClaims")
		case !slices.Contains(p.claims, claim):
			p.claims = append(p.claims, claim)
		}
	}
	slices.SortStableFunc(p.claims, func(a, b *corev1.PersistentVolumeClaim) int {
		return a.Spec.Resources.Requests.Storage().Cmp(*b.Spec.Resources.Requests.Storage())
	})
	return nil
}

func bound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName != "" && metav1.HasAnnotation(claim.ObjectMeta, storagehelper.AnnBindCompleted)
}

// waitingClass returns the claim's class, if that waits for the first consumer.
func (s *scheduler) waitingClass(claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	class, ok := s.classes.Get(loop.Key{Name: storagehelper.GetPersistentVolumeClaimClass(claim)})
	if !ok || ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer {
		return nil
	}
	return class
}

func (s *scheduler) volumeChecks(p *podInfo) (checks []check) {
	for _, claim := range p.claims {
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) && s.claimUsers[loop.KeyOf(claim)] > 0 {
			checks = append(checks, func(*nodeInfo) []string {
				return []string{"node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"}
			})
		}
		if bound(claim) {
			checks = append(checks, s.reach(claim))
		}
	}
	return append(checks, func(n *nodeInfo) []string {
		_, ok := s.planVolumes(p, n.node)
		return objectIf(!ok, "node(s) didn't find available persistent volumes to bind")
	})
}

// reach keeps a Pod to the nodes that can use a claim's volume.
func (s *scheduler) reach(claim *corev1.PersistentVolumeClaim) check {
	volume, ok := s.volumes.Get(loop.Key{Name: claim.Spec.VolumeName})
	return func(n *nodeInfo) []string {
		switch {
		case !ok:
			return []string{"node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"}
		case storagehelper.CheckNodeAffinity(volume, n.node.Labels) != nil:
			return []string{"node(s) didn't match PersistentVolume's node affinity"}
		}
		return objectIf(!inZone(volume, n), "node(s) had no available volume zone")
	}
}

// inZone reads the labels by which volumes were placed before they had an affinity. One may list several zones.
func inZone(volume *corev1.PersistentVolume, n *nodeInfo) bool {
	return !slices.ContainsFunc([]string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion}, func(key string) bool {
		domain, labelled := n.domain(key)
		return labelled && volume.Labels[key] != "" && !slices.Contains(strings.Split(volume.Labels[key], "__"), domain)
	})
}

// planVolumes finds a way to bind each of the Pod's unbound claims on one node.
func (s *scheduler) planVolumes(p *podInfo, node *corev1.Node) (plan []binding, ok bool) {
	for _, claim := range p.claims {
		if bound(claim) {
			continue
		}
		if selected, ok := claim.Annotations[storagehelper.AnnSelectedNode]; ok {
			if selected != node.Name {
				return nil, false
			}
			plan = append(plan, binding{claim: claim})
			continue
		}
		free := objects.Where(s.volumesFor(storagehelper.GetPersistentVolumeClaimClass(claim)), func(v *corev1.PersistentVolume) bool {
			return s.promised[v.Name] == nil && !slices.ContainsFunc(plan, func(b binding) bool { return b.volume == v })
		})
		// The only error is a malformed selector, which matches nothing.
		volume, _ := storagehelper.FindMatchingVolume(claim, append(s.volumesFor(loop.KeyOf(claim).String()), free...), node, nil, true, true)
		if volume == nil && !provisions(s.waitingClass(claim), node) {
			return nil, false
		}
		plan = append(plan, binding{claim, volume})
	}
	return plan, true
}

// provisions reports whether a class could make a volume for the node.
func provisions(class *storagev1.StorageClass, node *corev1.Node) bool {
	if class == nil || class.Provisioner == storagehelper.NotSupportedProvisioner {
		return false
	}
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(t corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(t.MatchLabelExpressions, func(e corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(e.Values, node.Labels[e.Key])
		})
	})
}

// bindVolumes writes those of the Pod's bindings that are not yet written.
func (s *scheduler) bindVolumes(ctx context.Context, p *podInfo) (err error) {
	for _, b := range p.bindings {
		switch {
		case b.volume != nil && b.volume.Spec.ClaimRef == nil:
			volume := b.volume.DeepCopy()
			volume.Spec.ClaimRef = objects.Reference(b.claim)
			metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagehelper.AnnBoundByController, "yes")
			_, err = objects.Update(ctx, s.volumes, s.Client().CoreV1().PersistentVolumes().Update, volume)
		case b.volume == nil && !storagehelper.IsDelayBindingProvisioning(b.claim):
			claim := b.claim.DeepCopy()
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagehelper.AnnSelectedNode, p.on.name)
			_, err = objects.Update(ctx, s.claims, s.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).Update, claim)
		}
		if err != nil {
			return objects.IgnoreGone(err)
		}
	}
	return nil
}

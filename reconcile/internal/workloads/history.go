package workloads

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// history keeps each template of a StatefulSet or DaemonSet as a ControllerRevision, since they have no
// ReplicaSets to keep it in.
type history[Owner loop.Object] struct {
	*family[Owner, *appsv1.ControllerRevision]
	hashLabel string
}

func watchHistory[Owner loop.Object](pods *family[Owner, *corev1.Pod], hashLabel string) history[Owner] {
	return history[Owner]{watchFamily[Owner, *appsv1.ControllerRevision](pods.Controller, pods.selector), hashLabel}
}

// record returns the revision that holds the template, which it creates or renumbers so that it is the latest.
// It also returns the owner's count of collisions, raised if a name was taken.
func (h history[Owner]) record(ctx context.Context, owner Owner, template *corev1.PodTemplateSpec, collisions *int32,
) (*appsv1.ControllerRevision, *int32, error) {
	revisions, err := h.claim(ctx, owner)
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(revisions, byRevision)
	holds := func(revision *appsv1.ControllerRevision) bool {
		return equality.Semantic.DeepEqual(templateOf(revision), template)
	}
	next := int64(1)
	if len(revisions) > 0 {
		latest := revisions[len(revisions)-1]
		if holds(latest) {
			return latest, collisions, nil
		}
		next += latest.Revision
	}

	client := h.Client().AppsV1().ControllerRevisions(owner.GetNamespace())
	if i := slices.IndexFunc(revisions, holds); i >= 0 {
		revision := revisions[i].DeepCopy()
		revision.Revision = next
		revision, err := objects.Update(ctx, h.children, client.Update, revision)
		return revision, collisions, err
	}
	for {
		revision, err := objects.Create(ctx, h.children, client.Create, h.newRevision(owner, template, collisions, next))
		if !apierrors.IsAlreadyExists(err) {
			return revision, collisions, err
		}
		holder, err := client.Get(ctx, revision.Name, metav1.GetOptions{})
		if err != nil || holds(holder) {
			return holder, collisions, err
		}
		collisions = new(ptr.Deref(collisions, 0) + 1)
	}
}

// newRevision stores the template as a patch, which is what kubectl rollout undo sends.
func (h history[Owner]) newRevision(owner Owner, template *corev1.PodTemplateSpec, collisions *int32, number int64) *appsv1.ControllerRevision {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
	fields["$patch"] = "replace"
	patch, _ := json.Marshal(map[string]any{"spec": map[string]any{"template": fields}})
	hash := templateHash(template, collisions)
	return &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Name:            hashedName(owner.GetName(), hash),
			Namespace:       owner.GetNamespace(),
			Labels:          objects.Merged(template.Labels, map[string]string{h.hashLabel: hash}),
			Annotations:     owner.GetAnnotations(),
			OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(owner)},
		},
		Data:     runtime.RawExtension{Raw: patch},
		Revision: number,
	}
}

func templateOf(revision *appsv1.ControllerRevision) *corev1.PodTemplateSpec {
	var patch struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(revision.Data.Raw, &patch) // One that somebody else made matches no template.
	return &patch.Spec.Template
}

// prune deletes the oldest revisions beyond the limit. Those in use, known by their name or hash, do not count.
func (h history[Owner]) prune(ctx context.Context, owner Owner, limit *int32, pods []*corev1.Pod, inUse ...string) error {
	unused := objects.Where(h.of(owner), func(revision *appsv1.ControllerRevision) bool {
		return !objects.Deleting(revision) && !slices.Contains(inUse, revision.Name) && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
			return revisionOf(pod) == revision.Name || revisionOf(pod) == revision.Labels[h.hashLabel]
		})
	})
	slices.SortFunc(unused, byRevision)
	return objects.InBatches(unused[:max(len(unused)-max(int(ptr.Deref(limit, 10)), 0), 0)], func(revision *appsv1.ControllerRevision) error {
		return objects.Delete(ctx, h.children, h.Client().AppsV1().ControllerRevisions(revision.Namespace).Delete, revision)
	})
}

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }

func byRevision(a, b *appsv1.ControllerRevision) int {
	return cmp.Or(cmp.Compare(a.Revision, b.Revision), objects.OldestFirst(a, b))
}

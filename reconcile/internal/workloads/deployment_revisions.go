package workloads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A Deployment's history is its old ReplicaSets, numbered by an annotation. To undo, kubectl copies an old
// template back into the Deployment; its ReplicaSet is then the current one again, and gets the next number.
const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	historyAnnotation  = "deployment.kubernetes.io/revision-history" // the numbers that a ReplicaSet had before
	desiredAnnotation  = "deployment.kubernetes.io/desired-replicas" // spec.replicas when it was last scaled
	ceilingAnnotation  = "deployment.kubernetes.io/max-replicas"

	templateHashLabel = appsv1.DefaultDeploymentUniqueLabelKey
)

// runs reports whether a ReplicaSet has the Deployment's template.
func (o rollout) runs(set *appsv1.ReplicaSet) bool {
	ours, theirs := o.Spec.Template, set.Spec.Template
	ours.Labels, theirs.Labels = objects.Merged(ours.Labels), objects.Merged(theirs.Labels)
	delete(ours.Labels, templateHashLabel)
	delete(theirs.Labels, templateHashLabel)
	return equality.Semantic.DeepEqual(&ours, &theirs)
}

// newSet returns a ReplicaSet for the Deployment's template. The hash in its selector keeps its Pods apart
// from those of other versions.
func (o rollout) newSet() *appsv1.ReplicaSet {
	hash := templateHash(&o.Spec.Template, o.Status.CollisionCount)
	mark := map[string]string{templateHashLabel: hash}
	template, selector := o.Spec.Template.DeepCopy(), o.Spec.Selector.DeepCopy()
	template.Labels, selector.MatchLabels = objects.Merged(template.Labels, mark), objects.Merged(selector.MatchLabels, mark)
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name:            hashedName(o.Name, hash),
			Namespace:       o.Namespace,
			Labels:          template.Labels,
			OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(o.Deployment)},
		},
		Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: *template},
	}
	o.setSize(set, o.room())
	o.makeLatest(set)
	return set
}

// templateHash is short, so two templates may share one. A higher count of collisions gives another.
func templateHash(template *corev1.PodTemplateSpec, collisions *int32) string {
	hash := fnv.New32a()
	_ = json.NewEncoder(hash).Encode([]any{template, ptr.Deref(collisions, 0)})
	return rand.SafeEncodeString(fmt.Sprint(hash.Sum32()))
}

func hashedName(name, hash string) string {
	room := validation.DNS1123SubdomainMaxLength - len("-"+hash)
	return strings.TrimSuffix(name[:min(len(name), room)], ".") + "-" + hash
}

func (o rollout) setSize(set *appsv1.ReplicaSet, size int32) {
	set.Spec.Replicas = &size
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, desiredAnnotation, fmt.Sprint(o.wanted()))
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, ceilingAnnotation, fmt.Sprint(o.wanted()+o.surge()))
}

// makeLatest gives a ReplicaSet the highest revision, and the Deployment's own annotations, such as its change-cause.
func (o rollout) makeLatest(set *appsv1.ReplicaSet) {
	set.Spec.MinReadySeconds = o.Spec.MinReadySeconds
	notInherited := []string{corev1.LastAppliedConfigAnnotation, revisionAnnotation, historyAnnotation, desiredAnnotation, ceilingAnnotation}
	for key, value := range o.Annotations {
		if !slices.Contains(notInherited, key) {
			metav1.SetMetaDataAnnotation(&set.ObjectMeta, key, value)
		}
	}

	next := 1
	if len(o.old) > 0 {
		next += revisionNumber(o.old[len(o.old)-1])
	}
	if revisionNumber(set) >= next {
		return
	}
	if former, ok := set.Annotations[revisionAnnotation]; ok {
		history := append(strings.FieldsFunc(set.Annotations[historyAnnotation], func(r rune) bool { return r == ',' }), former)
		set.Annotations[historyAnnotation] = strings.Join(history[max(len(history)-100, 0):], ",")
	}
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, revisionAnnotation, strconv.Itoa(next))
}

// expired returns the empty ReplicaSets beyond the history limit, unless a rollout is under way.
func (o rollout) expired() []*appsv1.ReplicaSet {
	if !o.complete() && !o.Spec.Paused {
		return nil
	}
	kept := objects.Where(o.old, func(set *appsv1.ReplicaSet) bool { return !objects.Deleting(set) })
	excess := max(len(kept)-int(ptr.Deref(o.Spec.RevisionHistoryLimit, int32(len(kept)))), 0)
	return objects.Where(kept[:excess], drained)
}

func revisionNumber(obj metav1.Object) int {
	n, _ := strconv.Atoi(obj.GetAnnotations()[revisionAnnotation])
	return n
}

func oldestRevisionFirst(a, b *appsv1.ReplicaSet) int {
	return cmp.Or(cmp.Compare(revisionNumber(a), revisionNumber(b)), objects.OldestFirst(a, b))
}

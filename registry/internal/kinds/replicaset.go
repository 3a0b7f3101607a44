package kinds

import (
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

var replicaSetColumns = workloadColumns("Name", "Desired", "Current", "Ready", "Age")

func replicaSetKind() *Kind {
	return Definition[*appsv1.ReplicaSet]{
		Version: appsv1.SchemeGroupVersion, Resource: "replicasets", ShortNames: []string{"rs"}, Categories: inAll,
		Default:    func(rs *appsv1.ReplicaSet) { defaultPodSpec(&rs.Spec.Template.Spec) },
		Prepare:    dropGated[*appsv1.ReplicaSet],
		Generation: SpecChanged[*appsv1.ReplicaSet],
		Validate: func(at place, rs *appsv1.ReplicaSet) {
			at = at.child("spec")
			at.check(&rs.Spec)
			if validateSelector(at, rs.Spec.Selector, &rs.Spec.Template) {
				validateLastingTemplate(at.child("template"), &rs.Spec.Template)
			}
		},
		ValidateCreate: warnOfHostname[*appsv1.ReplicaSet],
		ValidateUpdate: validateWorkloadUpdate[*appsv1.ReplicaSet],
		Status: &Part[*appsv1.ReplicaSet]{Validate: func(at place, rs, _ *appsv1.ReplicaSet) {
			s := &rs.Status
			validateReplicaCounts(at.child("status"), s.ObservedGeneration, s.Replicas, s.ReadyReplicas, s.AvailableReplicas,
				tally{"fullyLabeledReplicas", s.FullyLabeledReplicas})
		}},
		Scale: scaleOf(func(rs *appsv1.ReplicaSet) (*int32, int32, *metav1.LabelSelector) {
			return rs.Spec.Replicas, rs.Status.Replicas, rs.Spec.Selector
		}),
		Columns: replicaSetColumns, Wide: workloadWide,
		Cells: func(rs *appsv1.ReplicaSet) []any {
			return []any{
				rs.Name, *rs.Spec.Replicas, rs.Status.Replicas, rs.Status.ReadyReplicas, age(rs),
				containersCell(&rs.Spec.Template), imagesCell(&rs.Spec.Template), selectorCell(rs.Spec.Selector),
			}
		},
	}.Kind()
}

// A ReplicationController is the ReplicaSet's ancestor. Its selector is a plain map, and may be changed.
func replicationControllerKind() *Kind {
	type controller = corev1.ReplicationController
	return Definition[*controller]{
		Version: corev1.SchemeGroupVersion, Resource: "replicationcontrollers", ShortNames: []string{"rc"}, Categories: inAll,
		Folder: "controllers", OrphanByDefault: true,
		Default:        defaultReplicationController,
		Prepare:        dropGated[*controller],
		Generation:     SpecChanged[*controller],
		Validate:       validateReplicationController,
		ValidateCreate: warnOfHostname[*controller],
		ValidateUpdate: hushUnlessNew[*controller],
		Status: &Part[*controller]{Validate: func(at place, rc, _ *controller) {
			s := &rc.Status
			validateReplicaCounts(at.child("status"), s.ObservedGeneration, s.Replicas, s.ReadyReplicas, s.AvailableReplicas,
				tally{"fullyLabeledReplicas", s.FullyLabeledReplicas})
		}},
		Scale: scaleOf(func(rc *controller) (*int32, int32, *metav1.LabelSelector) {
			return rc.Spec.Replicas, rc.Status.Replicas, &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}
		}),
		Fields: func(rc *controller) fields.Set {
			return fields.Set{"status.replicas": strconv.Itoa(int(rc.Status.Replicas))}
		},
		Columns: replicaSetColumns, Wide: workloadWide,
		Cells: func(rc *controller) []any {
			template := orEmpty(rc.Spec.Template)
			return []any{
				rc.Name, *rc.Spec.Replicas, rc.Status.Replicas, rc.Status.ReadyReplicas, age(rc),
				containersCell(template), imagesCell(template), labels.FormatLabels(rc.Spec.Selector),
			}
		},
	}.Kind()
}

func defaultReplicationController(rc *corev1.ReplicationController) {
	if template := rc.Spec.Template; template != nil {
		defaultPodSpec(&template.Spec)
		inheritLabels(&rc.Labels, template)
		inheritLabels(&rc.Spec.Selector, template)
	}
}

func inheritLabels(field *map[string]string, template *corev1.PodTemplateSpec) {
	if len(*field) == 0 {
		*field = maps.Clone(template.Labels)
	}
}

func validateReplicationController(at place, rc *corev1.ReplicationController) {
	at, spec := at.child("spec"), &rc.Spec
	if at.check(spec); spec.Template != nil {
		validateMatch(at, labels.SelectorFromValidatedSet(spec.Selector), spec.Template)
		validateLastingTemplate(at.child("template"), spec.Template)
	}
}

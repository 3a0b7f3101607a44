package kinds

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

func statefulSetKind() *Kind {
	return Definition[*appsv1.StatefulSet]{
		Version: appsv1.SchemeGroupVersion, Resource: "statefulsets", ShortNames: []string{"sts"}, Categories: inAll,
		Name:       apivalidation.NameIsDNSLabel,
		Default:    defaultStatefulSet,
		Prepare:    dropGated[*appsv1.StatefulSet],
		Generation: SpecChanged[*appsv1.StatefulSet],
		Validate:   validateStatefulSet,
		ValidateCreate: func(at place, set *appsv1.StatefulSet) {
			at.child("spec", "serviceName").mayBe(set.Spec.ServiceName, dnsLabel)
			for at, claim := range each(at.child("spec", "volumeClaimTemplates"), set.Spec.VolumeClaimTemplates) {
				validateClaimSpec(at.child("spec"), &claim.Spec)
			}
		},
		ValidateUpdate: validateStatefulSetUpdate,
		Status: &Part[*appsv1.StatefulSet]{Validate: func(at place, set, old *appsv1.StatefulSet) {
			s := &set.Status
			validateCollisions(at.child("status"), s.CollisionCount, old.Status.CollisionCount)
			validateReplicaCounts(at.child("status"), s.ObservedGeneration, s.Replicas, s.ReadyReplicas, s.AvailableReplicas,
				tally{"currentReplicas", s.CurrentReplicas}, tally{"updatedReplicas", s.UpdatedReplicas})
		}},
		Scale: scaleOf(func(set *appsv1.StatefulSet) (*int32, int32, *metav1.LabelSelector) {
			return set.Spec.Replicas, set.Status.Replicas, set.Spec.Selector
		}),
		Columns: []string{"Name", "Ready", "Age", "Containers", "Images"}, Wide: workloadWide,
		Cells: func(set *appsv1.StatefulSet) []any {
			template := &set.Spec.Template
			return []any{set.Name, outOf(set.Status.ReadyReplicas, *set.Spec.Replicas), age(set), containersCell(template), imagesCell(template)}
		},
	}.Kind()
}

func defaultStatefulSet(set *appsv1.StatefulSet) {
	spec, strategy := &set.Spec, &set.Spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		fillNil(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate != nil {
		fillNil(&strategy.RollingUpdate.Partition, 0)
	}
	defaultPodSpec(&spec.Template.Spec)
	for i := range spec.VolumeClaimTemplates {
		defaultClaim(&spec.VolumeClaimTemplates[i])
		spec.VolumeClaimTemplates[i].SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "PersistentVolumeClaim"})
	}
}

func validateStatefulSet(at place, set *appsv1.StatefulSet) {
	at, spec := at.child("spec"), &set.Spec
	at.check(spec)
	if *spec.RevisionHistoryLimit < 0 {
		at.child("revisionHistoryLimit").warn("a negative value keeps every revision")
	}
	at.child("podManagementPolicy").is(string(spec.PodManagementPolicy), either("OrderedReady", "Parallel"))
	at.child("updateStrategy").is(string(spec.UpdateStrategy.Type), either("RollingUpdate", "OnDelete"))
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil && spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		at.child("updateStrategy", "rollingUpdate").invalid(rolling, "only allowed for updateStrategy 'RollingUpdate'")
	} else if rolling != nil {
		notNegative(at.child("updateStrategy", "rollingUpdate", "partition"), rolling.Partition)
	}
	if validateSelector(at, spec.Selector, &spec.Template) {
		// Errors are about the Pods that the controller will make, and warnings about the template as it was written.
		made, written := at.child("template").apart(), at.child("template").apart()
		validateLastingTemplate(made, templateAsMade(spec))
		validateLastingTemplate(written, &spec.Template)
		at.add(made.report.errors)
		at.warnAll(written.report.warnings)
	}
}

// templateAsMade has a volume for each claim, which the containers may mount, and leaves the names in DNS to the controller.
func templateAsMade(spec *appsv1.StatefulSetSpec) *corev1.PodTemplateSpec {
	template, claims := spec.Template, sets.New[string]()
	template.Spec.Volumes, template.Spec.Hostname, template.Spec.Subdomain = nil, "", ""
	for _, claim := range spec.VolumeClaimTemplates {
		if !claims.Has(claim.Name) {
			template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
			}})
		}
		claims.Insert(claim.Name)
	}
	for _, volume := range spec.Template.Spec.Volumes {
		if !claims.Has(volume.Name) {
			template.Spec.Volumes = append(template.Spec.Volumes, volume)
		}
	}
	return &template
}

func either(a, b string) form {
	return func(s string) []string {
		if s != a && s != b {
			return []string{fmt.Sprintf("must be '%s' or '%s'", a, b)}
		}
		return nil
	}
}

// validateStatefulSetUpdate protects what gives each Pod its lasting identity: its name in DNS and its storage.
func validateStatefulSetUpdate(at place, set, old *appsv1.StatefulSet) {
	hushUnlessNew(at, set, old)
	spec, was := &set.Spec, &old.Spec
	kept := same(spec.Selector, was.Selector) && spec.ServiceName == was.ServiceName &&
		spec.PodManagementPolicy == was.PodManagementPolicy && same(spec.VolumeClaimTemplates, was.VolumeClaimTemplates)
	at.child("spec").forbiddenIf(!kept, "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', "+
		"'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
}

// A ControllerRevision is an old template of a StatefulSet or DaemonSet, kept so that a rollout can be undone.
func controllerRevisionKind() *Kind {
	return Definition[*appsv1.ControllerRevision]{
		Version: appsv1.SchemeGroupVersion, Resource: "controllerrevisions",
		Validate: func(at place, r *appsv1.ControllerRevision) {
			if json.Unmarshal(r.Data.Raw, &map[string]any{}) != nil {
				at.child("data").required("must be a JSON object")
			}
			notNegative(at.child("revision"), &r.Revision)
		},
		ValidateUpdate: func(at place, r, old *appsv1.ControllerRevision) {
			if !sameJSON(r.Data.Raw, old.Data.Raw) {
				at.child("data").invalid(r.Data, apivalidation.FieldImmutableErrorMsg)
			}
		},
		Columns: []string{"Name", "Controller", "Revision", "Age"},
		Cells: func(r *appsv1.ControllerRevision) []any {
			controller := "<none>"
			if owner := metav1.GetControllerOfNoCopy(r); owner != nil {
				controller = strings.ToLower(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind().String()) + "/" + owner.Name
			}
			return []any{r.Name, controller, r.Revision, age(r)}
		},
	}.Kind()
}

// sameJSON ignores spacing, escapes and the order of keys, which storing or patching may change.
func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

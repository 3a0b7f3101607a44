package kinds

import (
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func daemonSetKind() *Kind {
	return Definition[*appsv1.DaemonSet]{
		Version: appsv1.SchemeGroupVersion, Resource: "daemonsets", ShortNames: []string{"ds"}, Categories: inAll,
		Default:        defaultDaemonSet,
		Refuse:         checkTemplateGeneration,
		Prepare:        prepareDaemonSet,
		Generation:     SpecChanged[*appsv1.DaemonSet],
		Validate:       validateDaemonSet,
		ValidateUpdate: validateWorkloadUpdate[*appsv1.DaemonSet],
		Status: &Part[*appsv1.DaemonSet]{Prepare: keepTemplateGeneration, Validate: func(at place, ds, old *appsv1.DaemonSet) {
			at.child("status").check(&ds.Status)
			validateCollisions(at.child("status"), ds.Status.CollisionCount, old.Status.CollisionCount)
		}},
		Columns: workloadColumns("Name", "Desired", "Current", "Ready", "Up-to-date", "Available", "Node Selector", "Age"),
		Wide:    workloadWide,
		Cells: func(ds *appsv1.DaemonSet) []any {
			s, template := &ds.Status, &ds.Spec.Template
			return []any{
				ds.Name, s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.NumberReady, s.UpdatedNumberScheduled, s.NumberAvailable,
				labels.FormatLabels(template.Spec.NodeSelector), age(ds), containersCell(template), imagesCell(template), selectorCell(ds.Spec.Selector),
			}
		},
	}.Kind()
}

func defaultDaemonSet(ds *appsv1.DaemonSet) {
	// It is there before Prepare sets it, so the writer comes to own it.
	fillMissing(&ds.Annotations, map[string]string{appsv1.DeprecatedTemplateGeneration: "0"})
	strategy := &ds.Spec.UpdateStrategy
	fill(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		rolling := fillNil(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		fillNil(&rolling.MaxUnavailable, intstr.FromInt32(1))
		fillNil(&rolling.MaxSurge, intstr.FromInt32(0))
	}
	defaultPodSpec(&ds.Spec.Template.Spec)
}

// prepareDaemonSet keeps up the annotation that stands for a field of the DaemonSet's first version.
func prepareDaemonSet(ds, old *appsv1.DaemonSet) {
	dropGated(ds, old)
	n, _ := strconv.Atoi(ds.Annotations[appsv1.DeprecatedTemplateGeneration])
	n = max(n, 1)
	if old != nil {
		n, _ = strconv.Atoi(old.Annotations[appsv1.DeprecatedTemplateGeneration])
		if !same(&ds.Spec.Template, &old.Spec.Template) {
			n++
		}
	}
	metav1.SetMetaDataAnnotation(&ds.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(n))
}

func checkTemplateGeneration(ds *appsv1.DaemonSet) error {
	text, found := ds.Annotations[appsv1.DeprecatedTemplateGeneration]
	if _, err := strconv.ParseInt(text, 10, 64); found && err != nil {
		return fmt.Errorf("the annotation %s: %w", appsv1.DeprecatedTemplateGeneration, err)
	}
	return nil
}

func keepTemplateGeneration(ds, old *appsv1.DaemonSet) {
	if n, found := old.Annotations[appsv1.DeprecatedTemplateGeneration]; found {
		metav1.SetMetaDataAnnotation(&ds.ObjectMeta, appsv1.DeprecatedTemplateGeneration, n)
	}
}

func validateDaemonSet(at place, ds *appsv1.DaemonSet) {
	at, spec := at.child("spec"), &ds.Spec
	at.check(spec)
	validateGivenSelector(at, spec.Selector, &spec.Template)
	validateLastingTemplate(at.child("template"), &spec.Template)
	at = at.child("updateStrategy")
	oneOf(at, spec.UpdateStrategy.Type, appsv1.RollingUpdateDaemonSetStrategyType, appsv1.OnDeleteDaemonSetStrategyType)
	if spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return
	}
	// On each node the new Pod starts either before the old one stops, or after.
	at, rolling := at.child("rollingUpdate"), spec.UpdateStrategy.RollingUpdate
	below, above := at.child("maxUnavailable").share(rolling.MaxUnavailable), at.child("maxSurge").share(rolling.MaxSurge)
	if below == 0 && above == 0 {
		at.child("maxUnavailable").required("cannot be 0 when maxSurge is 0")
	} else if below != 0 && above != 0 {
		at.child("maxSurge").invalid(rolling.MaxSurge, "may not be set when maxUnavailable is non-zero")
	}
}

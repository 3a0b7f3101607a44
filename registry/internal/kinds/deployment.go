package kinds

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func deploymentKind() *Kind {
	return Definition[*appsv1.Deployment]{
		Version: appsv1.SchemeGroupVersion, Resource: "deployments", ShortNames: []string{"deploy"}, Categories: inAll,
		Default: defaultDeployment,
		Prepare: dropGated[*appsv1.Deployment],
		// Annotations count as orders, since the controller copies them to the ReplicaSet.
		Generation: func(d, old *appsv1.Deployment) bool {
			return SpecChanged(d, old) || !maps.Equal(d.Annotations, old.Annotations)
		},
		Validate:       validateDeployment,
		ValidateCreate: warnOfHostname[*appsv1.Deployment],
		ValidateUpdate: validateWorkloadUpdate[*appsv1.Deployment],
		Status: &Part[*appsv1.Deployment]{
			Prepare:  func(d, old *appsv1.Deployment) { d.Labels = old.Labels },
			Ignores:  []string{"metadata.labels"},
			Validate: validateDeploymentStatus,
		},
		Scale: scaleOf(func(d *appsv1.Deployment) (*int32, int32, *metav1.LabelSelector) {
			return d.Spec.Replicas, d.Status.Replicas, d.Spec.Selector
		}),
		Columns: workloadColumns("Name", "Ready", "Up-to-date", "Available", "Age"), Wide: workloadWide,
		Cells: func(d *appsv1.Deployment) []any {
			return []any{
				d.Name, outOf(d.Status.ReadyReplicas, *d.Spec.Replicas), d.Status.UpdatedReplicas, d.Status.AvailableReplicas, age(d),
				containersCell(&d.Spec.Template), imagesCell(&d.Spec.Template), selectorCell(d.Spec.Selector),
			}
		},
	}.Kind()
}

// defaultDeployment adds to the defaults in schemas/rules/workloads.txt, where the bounds are too.
func defaultDeployment(d *appsv1.Deployment) {
	spec := &d.Spec
	fill(&spec.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		rolling := fillNil(&spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		fillNil(&rolling.MaxUnavailable, intstr.FromString("25%"))
		fillNil(&rolling.MaxSurge, intstr.FromString("25%"))
	}
	defaultPodSpec(&spec.Template.Spec)
}

func validateDeployment(at place, d *appsv1.Deployment) {
	at, spec := at.child("spec"), &d.Spec
	at.check(spec)
	if validateSelector(at, spec.Selector, &spec.Template) {
		validateLastingTemplate(at.child("template"), &spec.Template)
	}
	validateDeploymentStrategy(at.child("strategy"), &spec.Strategy)
	if *spec.ProgressDeadlineSeconds <= spec.MinReadySeconds {
		at.child("progressDeadlineSeconds").invalid(*spec.ProgressDeadlineSeconds, "must be greater than minReadySeconds")
	}
}

func validateDeploymentStrategy(at place, strategy *appsv1.DeploymentStrategy) {
	oneOf(at, strategy.Type, appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	at, rolling := at.child("rollingUpdate"), strategy.RollingUpdate
	switch strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		at.forbiddenIf(rolling != nil, "may not be specified when strategy `type` is 'Recreate'")
	case appsv1.RollingUpdateDeploymentStrategyType:
		// With no room either above or below the wanted number, a rollout could not take its first step.
		below, above := at.child("maxUnavailable").share(rolling.MaxUnavailable), at.child("maxSurge").amount(rolling.MaxSurge)
		if below == 0 && above == 0 {
			at.child("maxUnavailable").invalid(rolling.MaxUnavailable, "may not be 0 when `maxSurge` is 0")
		}
	}
}

func validateDeploymentStatus(at place, d, old *appsv1.Deployment) {
	at, s := at.child("status"), &d.Status
	validateReplicaCounts(at, s.ObservedGeneration, s.Replicas, s.ReadyReplicas, s.AvailableReplicas, tally{"updatedReplicas", s.UpdatedReplicas})
	notNegative(at.child("unavailableReplicas"), &s.UnavailableReplicas)
	validateCollisions(at, s.CollisionCount, old.Status.CollisionCount)
}

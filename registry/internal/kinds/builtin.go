package kinds

import (
	"reflect"
	"slices"
	"sync"
)

// Builtin returns the kinds that every cluster has.
func Builtin() *Catalog { return builtin() }

// The groups are in the order in which discovery lists them, which decides what a bare "events" means to kubectl.
var builtin = sync.OnceValue(func() *Catalog {
	return NewCatalog(slices.Concat([]*Kind{
		configMapKind(), endpointsKind(), eventKind(), limitRangeKind(), namespaceKind(), nodeKind(),
		persistentVolumeClaimKind(), persistentVolumeKind(), podKind(), podTemplateKind(), replicationControllerKind(),
		resourceQuotaKind(), secretKind(), serviceAccountKind(), serviceKind(), bindingKind(),
		apiServiceKind(),
		controllerRevisionKind(), daemonSetKind(), deploymentKind(), replicaSetKind(), statefulSetKind(),
		newEventKind(),
	}, reviewKinds(), []*Kind{
		autoscalerKind(), autoscalerV1Kind(),
		cronJobKind(), jobKind(),
		certificateSigningRequestKind(),
		ingressClassKind(), ingressKind(), ipAddressKind(), networkPolicyKind(), serviceCIDRKind(),
		podDisruptionBudgetKind(),
		clusterRoleBindingKind(), clusterRoleKind(), roleBindingKind(), roleKind(),
		csiDriverKind(), csiNodeKind(), csiStorageCapacityKind(), storageClassKind(), volumeAttachmentKind(),
		volumeAttributesClassKind(),
		mutatingWebhookConfigurationKind(), validatingAdmissionPolicyKind(), validatingAdmissionPolicyBindingKind(),
		validatingWebhookConfigurationKind(),
		priorityClassKind(),
		leaseKind(),
		runtimeClassKind(),
		endpointSliceKind(),
		deviceClassKind(), resourceClaimKind(), resourceClaimTemplateKind(), resourceSliceKind(),
		flowSchemaKind(), priorityLevelConfigurationKind(),
	}))
})

// For returns the built-in kind whose objects have the Go type T, such as *corev1.Pod, or nil if there is none.
func For[T Object]() *Kind { return byGoType()[reflect.TypeFor[T]()] }

// Of is For, given an object.
func Of(obj Object) *Kind { return byGoType()[reflect.TypeOf(obj)] }

var byGoType = sync.OnceValue(func() map[reflect.Type]*Kind {
	kinds := map[reflect.Type]*Kind{}
	for _, kind := range Builtin().All() {
		for _, action := range kind.Actions {
			kinds[reflect.TypeOf(action.Codec.New())] = action
		}
	}
	for _, kind := range Builtin().All() {
		kinds[reflect.TypeOf(kind.Codec.New())] = kind
	}
	return kinds
})

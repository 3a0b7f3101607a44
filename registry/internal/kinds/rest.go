package kinds

import (
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func endpointsKind() *Kind {
	return Definition[*corev1.Endpoints]{
		Version: corev1.SchemeGroupVersion, Resource: "endpoints",
		ShortNames:     []string{"ep"},
		CreateOnUpdate: true,
		Folder:         "services/endpoints",
	}.Kind()
}

func limitRangeKind() *Kind {
	return Definition[*corev1.LimitRange]{
		Version: corev1.SchemeGroupVersion, Resource: "limitranges",
		ShortNames:     []string{"limits"},
		CreateOnUpdate: true,
	}.Kind()
}

func persistentVolumeKind() *Kind {
	return Definition[*corev1.PersistentVolume]{
		Version: corev1.SchemeGroupVersion, Resource: "persistentvolumes",
		ShortNames:    []string{"pv"},
		ClusterWide:   true,
		Status:        &Part[*corev1.PersistentVolume]{},
		ReturnDeleted: true,
	}.Kind()
}

func resourceQuotaKind() *Kind {
	return Definition[*corev1.ResourceQuota]{
		Version: corev1.SchemeGroupVersion, Resource: "resourcequotas",
		ShortNames:    []string{"quota"},
		Status:        &Part[*corev1.ResourceQuota]{},
		ReturnDeleted: true,
	}.Kind()
}

func serviceAccountKind() *Kind {
	return Definition[*corev1.ServiceAccount]{
		Version: corev1.SchemeGroupVersion, Resource: "serviceaccounts",
		ShortNames:    []string{"sa"},
		ReturnDeleted: true,
		Actions:       map[string]*Kind{"token": Definition[*authenticationv1.TokenRequest]{Version: authenticationv1.SchemeGroupVersion, Resource: "token", Verbs: []string{"create"}}.Kind()},
	}.Kind()
}

func controllerRevisionKind() *Kind {
	return Definition[*appsv1.ControllerRevision]{
		Version: appsv1.SchemeGroupVersion, Resource: "controllerrevisions",
	}.Kind()
}

func daemonSetKind() *Kind {
	return Definition[*appsv1.DaemonSet]{
		Version: appsv1.SchemeGroupVersion, Resource: "daemonsets",
		ShortNames: []string{"ds"},
		Categories: []string{"all"},
		Status:     &Part[*appsv1.DaemonSet]{},
		Generation: SpecChanged[*appsv1.DaemonSet],
	}.Kind()
}

func statefulSetKind() *Kind {
	return Definition[*appsv1.StatefulSet]{
		Version: appsv1.SchemeGroupVersion, Resource: "statefulsets",
		ShortNames: []string{"sts"},
		Categories: []string{"all"},
		Status:     &Part[*appsv1.StatefulSet]{},
		Generation: SpecChanged[*appsv1.StatefulSet],
		Default: func(w *appsv1.StatefulSet) {
			if w.Spec.Replicas == nil {
				w.Spec.Replicas = new(int32(1))
			}
		},
		Scale: scaleOf(func(w *appsv1.StatefulSet) (*int32, int32, *metav1.LabelSelector) {
			return w.Spec.Replicas, w.Status.Replicas, w.Spec.Selector
		}),
	}.Kind()
}

func selfSubjectReviewKind() *Kind {
	return Definition[*authenticationv1.SelfSubjectReview]{
		Version: authenticationv1.SchemeGroupVersion, Resource: "selfsubjectreviews",
		ClusterWide: true,
		Verbs:       []string{"create"},
	}.Kind()
}

func tokenReviewKind() *Kind {
	return Definition[*authenticationv1.TokenReview]{
		Version: authenticationv1.SchemeGroupVersion, Resource: "tokenreviews",
		ClusterWide: true,
		Verbs:       []string{"create"},
	}.Kind()
}

func localSubjectAccessReviewKind() *Kind {
	return Definition[*authorizationv1.LocalSubjectAccessReview]{
		Version: authorizationv1.SchemeGroupVersion, Resource: "localsubjectaccessreviews",
		Verbs: []string{"create"},
	}.Kind()
}

func selfSubjectAccessReviewKind() *Kind {
	return Definition[*authorizationv1.SelfSubjectAccessReview]{
		Version: authorizationv1.SchemeGroupVersion, Resource: "selfsubjectaccessreviews",
		ClusterWide: true,
		Verbs:       []string{"create"},
	}.Kind()
}

func selfSubjectRulesReviewKind() *Kind {
	return Definition[*authorizationv1.SelfSubjectRulesReview]{
		Version: authorizationv1.SchemeGroupVersion, Resource: "selfsubjectrulesreviews",
		ClusterWide: true,
		Verbs:       []string{"create"},
	}.Kind()
}

func subjectAccessReviewKind() *Kind {
	return Definition[*authorizationv1.SubjectAccessReview]{
		Version: authorizationv1.SchemeGroupVersion, Resource: "subjectaccessreviews",
		ClusterWide: true,
		Verbs:       []string{"create"},
	}.Kind()
}

func autoscalerKind() *Kind {
	return Definition[*autoscalingv2.HorizontalPodAutoscaler]{
		Version: autoscalingv2.SchemeGroupVersion, Resource: "horizontalpodautoscalers",
		ShortNames: []string{"hpa"},
		Categories: []string{"all"},
		Status:     &Part[*autoscalingv2.HorizontalPodAutoscaler]{},
		versions:   []version{versionOf[*autoscalingv2.HorizontalPodAutoscaler](autoscalingv2.SchemeGroupVersion, nil), versionOf[*autoscalingv1.HorizontalPodAutoscaler](autoscalingv1.SchemeGroupVersion, nil)},
	}.Kind()
}

func autoscalerV1Kind() *Kind {
	return Definition[*autoscalingv1.HorizontalPodAutoscaler]{
		Version: autoscalingv1.SchemeGroupVersion, Resource: "horizontalpodautoscalers",
		ShortNames: []string{"hpa"},
		Categories: []string{"all"},
		Status:     &Part[*autoscalingv1.HorizontalPodAutoscaler]{},
		versions:   []version{versionOf[*autoscalingv2.HorizontalPodAutoscaler](autoscalingv2.SchemeGroupVersion, nil), versionOf[*autoscalingv1.HorizontalPodAutoscaler](autoscalingv1.SchemeGroupVersion, nil)},
	}.Kind()
}

func cronJobKind() *Kind {
	return Definition[*batchv1.CronJob]{
		Version: batchv1.SchemeGroupVersion, Resource: "cronjobs",
		ShortNames: []string{"cj"},
		Categories: []string{"all"},
		Status:     &Part[*batchv1.CronJob]{},
		Generation: SpecChanged[*batchv1.CronJob],
	}.Kind()
}

func jobKind() *Kind {
	return Definition[*batchv1.Job]{
		Version: batchv1.SchemeGroupVersion, Resource: "jobs",
		Categories:      []string{"all"},
		Status:          &Part[*batchv1.Job]{},
		Generation:      SpecChanged[*batchv1.Job],
		OrphanByDefault: true,
	}.Kind()
}

func certificateSigningRequestKind() *Kind {
	return Definition[*certificatesv1.CertificateSigningRequest]{
		Version: certificatesv1.SchemeGroupVersion, Resource: "certificatesigningrequests",
		ShortNames:  []string{"csr"},
		ClusterWide: true,
		Status:      &Part[*certificatesv1.CertificateSigningRequest]{},
		Name:        anyPathSegment,
	}.Kind()
}

func ingressClassKind() *Kind {
	return Definition[*networkingv1.IngressClass]{
		Version: networkingv1.SchemeGroupVersion, Resource: "ingressclasses",
		ClusterWide: true,
		Generation:  SpecChanged[*networkingv1.IngressClass],
	}.Kind()
}

func ingressKind() *Kind {
	return Definition[*networkingv1.Ingress]{
		Version: networkingv1.SchemeGroupVersion, Resource: "ingresses",
		ShortNames: []string{"ing"},
		Status:     &Part[*networkingv1.Ingress]{},
		Generation: SpecChanged[*networkingv1.Ingress],
		Folder:     "ingress",
	}.Kind()
}

func ipAddressKind() *Kind {
	return Definition[*networkingv1.IPAddress]{
		Version: networkingv1.SchemeGroupVersion, Resource: "ipaddresses",
		ShortNames:  []string{"ip"},
		ClusterWide: true,
		Name:        anyPathSegment,
	}.Kind()
}

func networkPolicyKind() *Kind {
	return Definition[*networkingv1.NetworkPolicy]{
		Version: networkingv1.SchemeGroupVersion, Resource: "networkpolicies",
		ShortNames: []string{"netpol"},
		Generation: SpecChanged[*networkingv1.NetworkPolicy],
	}.Kind()
}

func serviceCIDRKind() *Kind {
	return Definition[*networkingv1.ServiceCIDR]{
		Version: networkingv1.SchemeGroupVersion, Resource: "servicecidrs",
		ClusterWide: true,
		Status:      &Part[*networkingv1.ServiceCIDR]{},
	}.Kind()
}

func podDisruptionBudgetKind() *Kind {
	return Definition[*policyv1.PodDisruptionBudget]{
		Version: policyv1.SchemeGroupVersion, Resource: "poddisruptionbudgets",
		ShortNames:          []string{"pdb"},
		Status:              &Part[*policyv1.PodDisruptionBudget]{},
		Generation:          SpecChanged[*policyv1.PodDisruptionBudget],
		NeedResourceVersion: true,
		Name:                anyPathSegment,
	}.Kind()
}

func clusterRoleBindingKind() *Kind {
	return Definition[*rbacv1.ClusterRoleBinding]{
		Version: rbacv1.SchemeGroupVersion, Resource: "clusterrolebindings",
		ClusterWide:    true,
		CreateOnUpdate: true,
		Name:           anyPathSegment,
	}.Kind()
}

func clusterRoleKind() *Kind {
	return Definition[*rbacv1.ClusterRole]{
		Version: rbacv1.SchemeGroupVersion, Resource: "clusterroles",
		ClusterWide:    true,
		CreateOnUpdate: true,
		Name:           anyPathSegment,
	}.Kind()
}

func roleBindingKind() *Kind {
	return Definition[*rbacv1.RoleBinding]{
		Version: rbacv1.SchemeGroupVersion, Resource: "rolebindings",
		CreateOnUpdate: true,
		Name:           anyPathSegment,
	}.Kind()
}

func roleKind() *Kind {
	return Definition[*rbacv1.Role]{
		Version: rbacv1.SchemeGroupVersion, Resource: "roles",
		CreateOnUpdate: true,
		Name:           anyPathSegment,
	}.Kind()
}

func csiDriverKind() *Kind {
	return Definition[*storagev1.CSIDriver]{
		Version: storagev1.SchemeGroupVersion, Resource: "csidrivers",
		ClusterWide:         true,
		NeedResourceVersion: true,
		ReturnDeleted:       true,
	}.Kind()
}

func csiNodeKind() *Kind {
	return Definition[*storagev1.CSINode]{
		Version: storagev1.SchemeGroupVersion, Resource: "csinodes",
		ClusterWide:         true,
		NeedResourceVersion: true,
		ReturnDeleted:       true,
	}.Kind()
}

func csiStorageCapacityKind() *Kind {
	return Definition[*storagev1.CSIStorageCapacity]{
		Version: storagev1.SchemeGroupVersion, Resource: "csistoragecapacities",
		NeedResourceVersion: true,
	}.Kind()
}

func storageClassKind() *Kind {
	return Definition[*storagev1.StorageClass]{
		Version: storagev1.SchemeGroupVersion, Resource: "storageclasses",
		ShortNames:    []string{"sc"},
		ClusterWide:   true,
		ReturnDeleted: true,
	}.Kind()
}

func volumeAttachmentKind() *Kind {
	return Definition[*storagev1.VolumeAttachment]{
		Version: storagev1.SchemeGroupVersion, Resource: "volumeattachments",
		ClusterWide:         true,
		Status:              &Part[*storagev1.VolumeAttachment]{},
		NeedResourceVersion: true,
		ReturnDeleted:       true,
	}.Kind()
}

func volumeAttributesClassKind() *Kind {
	return Definition[*storagev1.VolumeAttributesClass]{
		Version: storagev1.SchemeGroupVersion, Resource: "volumeattributesclasses",
		ShortNames:    []string{"vac"},
		ClusterWide:   true,
		ReturnDeleted: true,
	}.Kind()
}

func mutatingWebhookConfigurationKind() *Kind {
	return Definition[*admissionregistrationv1.MutatingWebhookConfiguration]{
		Version: admissionregistrationv1.SchemeGroupVersion, Resource: "mutatingwebhookconfigurations",
		ClusterWide:         true,
		NeedResourceVersion: true,
		Categories:          []string{"api-extensions"},
	}.Kind()
}

func validatingAdmissionPolicyKind() *Kind {
	return Definition[*admissionregistrationv1.ValidatingAdmissionPolicy]{
		Version: admissionregistrationv1.SchemeGroupVersion, Resource: "validatingadmissionpolicies",
		ClusterWide:         true,
		NeedResourceVersion: true,
		Categories:          []string{"api-extensions"},
		Status:              &Part[*admissionregistrationv1.ValidatingAdmissionPolicy]{},
		Generation:          SpecChanged[*admissionregistrationv1.ValidatingAdmissionPolicy],
	}.Kind()
}

func validatingAdmissionPolicyBindingKind() *Kind {
	return Definition[*admissionregistrationv1.ValidatingAdmissionPolicyBinding]{
		Version: admissionregistrationv1.SchemeGroupVersion, Resource: "validatingadmissionpolicybindings",
		ClusterWide:         true,
		NeedResourceVersion: true,
		Categories:          []string{"api-extensions"},
		Generation:          SpecChanged[*admissionregistrationv1.ValidatingAdmissionPolicyBinding],
	}.Kind()
}

func validatingWebhookConfigurationKind() *Kind {
	return Definition[*admissionregistrationv1.ValidatingWebhookConfiguration]{
		Version: admissionregistrationv1.SchemeGroupVersion, Resource: "validatingwebhookconfigurations",
		ClusterWide:         true,
		NeedResourceVersion: true,
		Categories:          []string{"api-extensions"},
	}.Kind()
}

func priorityClassKind() *Kind {
	return Definition[*schedulingv1.PriorityClass]{
		Version: schedulingv1.SchemeGroupVersion, Resource: "priorityclasses",
		ShortNames:  []string{"pc"},
		ClusterWide: true,
	}.Kind()
}

func runtimeClassKind() *Kind {
	return Definition[*nodev1.RuntimeClass]{
		Version: nodev1.SchemeGroupVersion, Resource: "runtimeclasses",
		ClusterWide:         true,
		CreateOnUpdate:      true,
		NeedResourceVersion: true,
	}.Kind()
}

func endpointSliceKind() *Kind {
	return Definition[*discoveryv1.EndpointSlice]{
		Version: discoveryv1.SchemeGroupVersion, Resource: "endpointslices",
	}.Kind()
}

func deviceClassKind() *Kind {
	return Definition[*resourcev1.DeviceClass]{
		Version: resourcev1.SchemeGroupVersion, Resource: "deviceclasses",
		ClusterWide:   true,
		ReturnDeleted: true,
		Generation:    SpecChanged[*resourcev1.DeviceClass],
	}.Kind()
}

func resourceClaimKind() *Kind {
	return Definition[*resourcev1.ResourceClaim]{
		Version: resourcev1.SchemeGroupVersion, Resource: "resourceclaims",
		Status:        &Part[*resourcev1.ResourceClaim]{},
		ReturnDeleted: true,
	}.Kind()
}

func resourceClaimTemplateKind() *Kind {
	return Definition[*resourcev1.ResourceClaimTemplate]{
		Version: resourcev1.SchemeGroupVersion, Resource: "resourceclaimtemplates",
		ReturnDeleted: true,
	}.Kind()
}

func resourceSliceKind() *Kind {
	return Definition[*resourcev1.ResourceSlice]{
		Version: resourcev1.SchemeGroupVersion, Resource: "resourceslices",
		ClusterWide:   true,
		ReturnDeleted: true,
		Generation:    SpecChanged[*resourcev1.ResourceSlice],
	}.Kind()
}

func flowSchemaKind() *Kind {
	return Definition[*flowcontrolv1.FlowSchema]{
		Version: flowcontrolv1.SchemeGroupVersion, Resource: "flowschemas",
		ClusterWide:    true,
		Status:         &Part[*flowcontrolv1.FlowSchema]{},
		CreateOnUpdate: true,
		Generation:     SpecChanged[*flowcontrolv1.FlowSchema],
		Name:           anyPathSegment,
	}.Kind()
}

func priorityLevelConfigurationKind() *Kind {
	return Definition[*flowcontrolv1.PriorityLevelConfiguration]{
		Version: flowcontrolv1.SchemeGroupVersion, Resource: "prioritylevelconfigurations",
		ClusterWide:    true,
		Status:         &Part[*flowcontrolv1.PriorityLevelConfiguration]{},
		CreateOnUpdate: true,
		Generation:     SpecChanged[*flowcontrolv1.PriorityLevelConfiguration],
		Name:           anyPathSegment,
	}.Kind()
}

package kinds

import (
	"context"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Bootstrap returns the namespaces and the Service that every cluster has, ready to be stored.
func Bootstrap(ctx context.Context, serviceCIDR netip.Prefix) []Object {
	objs := defaultObjects(serviceCIDR)
	for _, obj := range objs {
		Of(obj).Codec.Default(obj)
		Of(obj).Prepare(ctx, obj, nil)
	}
	// Prepare has cleared the status, and no controller would set it.
	objs[len(objs)-1].(*networkingv1.ServiceCIDR).Status.Conditions = []metav1.Condition{{
		Type: networkingv1.ServiceCIDRConditionReady, Status: metav1.ConditionTrue, LastTransitionTime: metav1.Now(),
		Message: "Kubernetes default Service CIDR is ready",
	}}
	return objs
}

func defaultObjects(serviceCIDR netip.Prefix) []Object {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }
	address := serviceCIDR.Addr().Next().String()
	return []Object{
		&corev1.Namespace{ObjectMeta: named(metav1.NamespaceDefault)},
		&corev1.Namespace{ObjectMeta: named(metav1.NamespaceSystem)},
		&corev1.Namespace{ObjectMeta: named(metav1.NamespacePublic)},
		&corev1.Namespace{ObjectMeta: named(corev1.NamespaceNodeLease)},
		&corev1.Service{
			ObjectMeta: metav1.ObjectMeta{
				Name: "kubernetes", Namespace: metav1.NamespaceDefault,
				Labels: map[string]string{"component": "apiserver", "provider": "kubernetes"},
			},
			Spec: corev1.ServiceSpec{
				ClusterIP: address, ClusterIPs: []string{address},
				Ports: []corev1.ServicePort{{Name: "https", Port: 443, TargetPort: intstr.FromInt32(6443)}},
			},
		},
		&networkingv1.ServiceCIDR{ObjectMeta: named("kubernetes"), Spec: networkingv1.ServiceCIDRSpec{CIDRs: []string{serviceCIDR.String()}}},
	}
}

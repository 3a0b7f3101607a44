package verbs

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Bootstrap stores whichever are missing of the objects that every cluster has. They go straight to etcd, together.
func (v *Verbs) Bootstrap(ctx context.Context) error {
	founding := v.founding()
	for _, obj := range founding { // The others come finished, status and all.
		kinds.Of(obj).Codec.Default(obj)
		kinds.Of(obj).Prepare(ctx, obj, nil)
	}
	claims := map[string][]byte{}
	var ops []store.Op
	for _, obj := range slices.Concat(founding, access.Bootstrap(), admission.Bootstrap()) {
		kind := kinds.Of(obj)
		key := kind.Key(obj.GetNamespace(), obj.GetName())
		if v.Store.Cached(key) != nil {
			continue
		}
		stamp(obj, uuid.NewUUID(), now())
		value, err := encode(ctx, kind, obj)
		if err != nil {
			return err
		}
		ops = append(ops, store.Op{Key: key, Value: value})
		maps.Copy(claims, claimsOf(obj))
	}
	// A real cluster's Services, restored from its snapshot, hold addresses that we have no claims for.
	for _, service := range decoded.NewSet[*corev1.Service](v.Store).List("") {
		maps.Copy(claims, claimsOf(service))
	}
	for key, value := range claims {
		ops = append(ops, store.Op{Key: key, Value: value})
	}
	return v.Store.Seed(ctx, ops)
}

func (v *Verbs) founding() []kinds.Object {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }
	address := v.ServiceCIDR.Addr().Next().String()
	return []kinds.Object{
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
		&networkingv1.ServiceCIDR{ObjectMeta: named("kubernetes"), Spec: networkingv1.ServiceCIDRSpec{CIDRs: []string{v.ServiceCIDR.String()}}},
	}
}

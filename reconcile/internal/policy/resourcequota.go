package policy

import (
	"context"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/quota"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

type resourceQuotas struct {
	*loop.Controller
	quotas loop.Informer[*corev1.ResourceQuota]
	meters map[schema.GroupResource]*meter
}

// A meter follows one resource that some quota limits.
type meter struct {
	resource schema.GroupVersionResource
	cache    loop.Informer[loop.Object]
	stop     context.CancelFunc
}

// ResourceQuotas keeps status.used. The API server adds to that figure in the transaction that creates an object,
// and never subtracts. This controller counts what is there at first, and again when something goes.
func ResourceQuotas(c *loop.Controller) loop.Reconciler {
	c.Workers = 1
	r := &resourceQuotas{Controller: c, quotas: loop.Watch(c, loop.Self[*corev1.ResourceQuota]), meters: map[schema.GroupResource]*meter{}}
	// These are weighed, not just counted, so their caches must hold whole objects.
	loop.Watch[*corev1.Pod](c, nil)
	loop.Watch[*corev1.Service](c, nil)
	loop.Watch[*corev1.PersistentVolumeClaim](c, nil)
	return r.reconcile
}

func (r *resourceQuotas) reconcile(ctx context.Context, key loop.Key) error {
	q, ok := r.quotas.Get(key)
	if !ok {
		return nil
	}
	status := corev1.ResourceQuotaStatus{Hard: q.Spec.Hard, Used: corev1.ResourceList{}}
	var errs []error
	for resource := range limitedBy(q) {
		used, err := r.measure(ctx, q, resource)
		maps.Copy(status.Used, used)
		errs = append(errs, err)
	}
	if !equality.Semantic.DeepEqual(status, q.Status) {
		q = q.DeepCopy()
		q.Status = status
		errs = append(errs, objects.UpdateStatus(ctx, r.quotas, r.Client().CoreV1().ResourceQuotas(key.Namespace).UpdateStatus, q))
	}
	return errors.Join(errs...)
}

func limitedBy(q *corev1.ResourceQuota) map[schema.GroupResource]bool {
	resources := map[schema.GroupResource]bool{}
	for name := range q.Spec.Hard {
		if resource, ok := quota.Resource(name); ok {
			resources[resource] = true
		}
	}
	return resources
}

// measure returns one resource's part of status.used. After an error that is the part as it stands.
//
// A cache may lack an object that has been charged for, so it is believed only if it agrees with the quota.
// A list is newer than our copy of the quota, and any later charge makes our write a conflict.
func (r *resourceQuotas) measure(ctx context.Context, q *corev1.ResourceQuota, resource schema.GroupResource) (corev1.ResourceList, error) {
	recorded := maps.Clone(q.Status.Used)
	none := quota.Used[runtime.Object](q, resource, nil)
	maps.DeleteFunc(recorded, func(name corev1.ResourceName, _ apiresource.Quantity) bool { _, ours := none[name]; return !ours })

	m, err := r.meter(ctx, resource)
	if err != nil {
		return recorded, err
	}
	if m == nil {
		return none, nil // If its CRD comes, the first charge will wake us.
	}
	cached := m.cache.In(q.Namespace)
	r.Rest(loop.KeyOf(q), 5*len(cached)) // To list and weigh an object is more work than to count it.
	if m.cache.HasSynced() && equality.Semantic.DeepEqual(recorded, quota.Used(q, resource, cached)) {
		return recorded, nil
	}
	listed, err := r.list(ctx, m.resource, q.Namespace)
	if apierrors.IsNotFound(err) {
		m.stop() // Its CRD has gone, or serves another version now.
		delete(r.meters, resource)
	}
	if err != nil {
		return recorded, err
	}
	return quota.Used(q, resource, listed), nil
}

// meter starts to follow a resource when a quota first names it. It returns nil if the server has no such resource.
func (r *resourceQuotas) meter(ctx context.Context, resource schema.GroupResource) (*meter, error) {
	if m := r.meters[resource]; m != nil {
		return m, nil
	}
	served, err := r.Client().ServerPreferredNamespacedResourcesWithContext(ctx)
	found, _ := discovery.GroupVersionResources(served)
	for version := range found {
		if version.GroupResource() == resource {
			m := &meter{resource: version}
			ctx, m.stop = context.WithCancel(ctx)
			m.cache = loop.WatchResource(ctx, r.Controller, version, r.changed)
			r.meters[resource] = m
			return m, nil
		}
	}
	return nil, err
}

func (r *resourceQuotas) changed(old, now loop.Object) []loop.Key {
	if now == nil {
		now = old
	} else if was, ok := old.(*corev1.Pod); ok && was.Generation == now.GetGeneration() && !podstate.Finished(now.(*corev1.Pod)) {
		return nil // Most changes are to a Pod's status, and cost nothing.
	}
	return objects.Keys(r.quotas.In(now.GetNamespace()))
}

func (r *resourceQuotas) list(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]runtime.Object, error) {
	var list runtime.Object
	var err error
	switch core := r.Client().CoreV1(); resource.GroupResource().String() {
	case "pods":
		list, err = core.Pods(namespace).List(ctx, metav1.ListOptions{})
	case "services":
		list, err = core.Services(namespace).List(ctx, metav1.ListOptions{})
	case "persistentvolumeclaims":
		list, err = core.PersistentVolumeClaims(namespace).List(ctx, metav1.ListOptions{})
	default:
		list, err = r.Metadata().Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	}
	if err != nil {
		return nil, err
	}
	return meta.ExtractList(list)
}

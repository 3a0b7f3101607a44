package specimens

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A controller runs until its context ends.
type controller func(ctx context.Context, cluster *rest.Config, fixed bool) error

// An operator is what a specimen's reconciler works with. Its Client reads from the cache.
type operator struct {
	client.Client
	live  client.Reader
	fixed bool
}

// A design is a controller on controller-runtime. Only reconcile is required.
type design struct {
	reconcile func(context.Context, operator, *Widget) error
	owns      []client.Object
	absent    func(context.Context, operator, *Widget) error // is given only the name
	setUp     func(context.Context, ctrl.Manager, operator) error
	options   ctrl.Options
}

func (d design) run(ctx context.Context, cluster *rest.Config, fixed bool) error {
	d.options.Scheme, d.options.Metrics = scheme, metrics.Options{BindAddress: "0"}
	d.options.Controller = config.Controller{SkipNameValidation: new(true)}
	manager, err := ctrl.NewManager(cluster, d.options)
	if err != nil {
		return err
	}
	o := operator{manager.GetClient(), manager.GetAPIReader(), fixed}
	builder := ctrl.NewControllerManagedBy(manager).For(&Widget{})
	for _, kind := range d.owns {
		builder = builder.Owns(kind)
	}
	err = builder.Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		w := &Widget{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
		found, err := exists(ctx, o, w)
		if found {
			err = d.reconcile(ctx, o, w)
		} else if err == nil && d.absent != nil {
			err = d.absent(ctx, o, w)
		}
		return ctrl.Result{}, err
	}))
	if err == nil && d.setUp != nil {
		err = d.setUp(ctx, manager, o)
	}
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

// liveIfFixed is the whole of some fixes.
func (o operator) liveIfFixed() client.Reader {
	if o.fixed {
		return o.live
	}
	return o
}

// exists fills in an object, if it is there.
func exists(ctx context.Context, from client.Reader, object client.Object) (bool, error) {
	err := from.Get(ctx, client.ObjectKeyFromObject(object), object)
	return err == nil, client.IgnoreNotFound(err)
}

// ensure creates those that are absent.
func (o operator) ensure(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		found, err := exists(ctx, o, object)
		if err == nil && !found {
			err = client.IgnoreAlreadyExists(o.Create(ctx, object))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report changes a Widget's status.
func (o operator) report(ctx context.Context, w *Widget, change func(*widgetStatus)) error {
	before := w.Status
	if change(&w.Status); w.Status == before {
		return nil
	}
	return o.Status().Update(ctx, w)
}

func phase(name string) func(*widgetStatus) { return func(s *widgetStatus) { s.Phase = name } }

// remove deletes exactly the object that was read.
func (o operator) remove(ctx context.Context, object client.Object) error {
	return client.IgnoreNotFound(o.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
}

func labelsOf(w *Widget) client.MatchingLabels { return client.MatchingLabels{"widget": w.Name} }

func childOf(w *Widget, suffix any) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: w.Namespace, Name: fmt.Sprint(w.Name, "-", suffix), Labels: labelsOf(w),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w, version.WithKind("Widget"))},
	}
}

func secretOf(w *Widget, suffix any) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: childOf(w, suffix)}
}

// claimOf is a ConfigMap that stands for a volume claim, which needs no provisioner to be resized.
func claimOf(w *Widget, n int32) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: childOf(w, fmt.Sprint("claim-", n))}
}

func podOf(w *Widget, suffix any) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: childOf(w, suffix), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "postgres:17"}}}}
}

func setOf(w *Widget) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: childOf(w, "set"), Spec: appsv1.StatefulSetSpec{
		Replicas: new(w.Spec.Size), Selector: &metav1.LabelSelector{MatchLabels: labelsOf(w)},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(w)}, Spec: podOf(w, "").Spec},
	}}
}

var (
	secrets = []client.Object{&corev1.Secret{}}
	pods    = []client.Object{&corev1.Pod{}}
	storage = []client.Object{&appsv1.StatefulSet{}, &corev1.ConfigMap{}}
)

package main

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A starter names a Backup's Job and creates it.
type starter func(context.Context, client.Client, *Backup, *batchv1.Job) error

// startNaively has the bug. If Create fails it is called again, and the first Job may exist after all.
func startNaively(ctx context.Context, c client.Client, backup *Backup, job *batchv1.Job) error {
	job.GenerateName = backup.Name + "-"
	return c.Create(ctx, job)
}

// startOnce can be repeated safely: every attempt uses the same name, and the server lets only one have it.
func startOnce(ctx context.Context, c client.Client, backup *Backup, job *batchv1.Job) error {
	job.Name = "backup-" + string(backup.UID)
	return client.IgnoreAlreadyExists(c.Create(ctx, job))
}

type reconciler struct {
	client client.Client
	start  starter
}

func (r reconciler) Reconcile(ctx context.Context, backup *Backup) (ctrl.Result, error) {
	if backup.Status.Job != "" {
		return ctrl.Result{}, nil
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: backup.Namespace}}
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "dump", Image: "postgres:17", Args: []string{"pg_dump", "--", backup.Spec.Database}}},
	}
	if err := ctrl.SetControllerReference(backup, job, r.client.Scheme()); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.start(ctx, r.client, backup, job); err != nil {
		return ctrl.Result{}, err
	}
	before := client.MergeFrom(backup.DeepCopyObject().(*Backup))
	backup.Status.Job = job.Name
	return ctrl.Result{}, r.client.Status().Patch(ctx, backup, before)
}

// run is the operator, until ctx ends.
func run(ctx context.Context, cluster *rest.Config, start starter) error {
	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme: newScheme(),
		// Several run at once in the tests, so none may claim a port or a name for the whole process.
		Metrics:    metrics.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	c := manager.GetClient()
	if err := ctrl.NewControllerManagedBy(manager).For(&Backup{}).Complete(reconcile.AsReconciler(c, reconciler{c, start})); err != nil {
		return err
	}
	return manager.Start(ctx)
}

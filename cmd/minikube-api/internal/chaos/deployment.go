package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

const (
	scaleInterval = 2 * time.Second
	// restingReplicas is the size at the start and at the end, so that the two can be compared.
	restingReplicas = 3
)

func (r *run) deploy(ctx context.Context) error {
	labels := map[string]string{"app": ours}
	_, err := r.api.AppsV1().Deployments(r.namespace).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: ours},
		Spec: appsv1.DeploymentSpec{
			Replicas: ptr.To[int32](restingReplicas),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "nginx", Image: "nginx", LivenessProbe: &corev1.Probe{
					ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.FromInt32(80)}},
				}}}},
			},
		},
	}, metav1.CreateOptions{})
	return err
}

// keepScaling gives the controllers work to be interrupted in.
func (r *run) keepScaling(ctx context.Context) {
	random := rand.New(rand.NewPCG(r.Seed, 1<<32))
	for live := true; live; live = sleep(ctx, scaleInterval) {
		_ = r.scale(ctx, random.IntN(2*restingReplicas+1)) // Whether or not it took, the controllers must end up agreeing.
	}
}

func (r *run) scale(ctx context.Context, replicas int) error {
	body := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)
	_, err := r.api.AppsV1().Deployments(r.namespace).Patch(ctx, ours, types.MergePatchType, body, metav1.PatchOptions{}, "scale")
	if err == nil {
		r.scalings++
	}
	return err
}

// awaitWorkload returns the Deployment's state once it has converged, or when patience runs out.
func (r *run) awaitWorkload(ctx context.Context) *workload {
	var w workload
	r.await(ctx, func(ctx context.Context) bool {
		w = r.readWorkload(ctx)
		return w.converged()
	})
	return &w
}

func (r *run) readWorkload(ctx context.Context) workload {
	deployment, err := r.api.AppsV1().Deployments(r.namespace).Get(ctx, ours, metav1.GetOptions{})
	if err != nil {
		return workload{err: err}
	}
	pods, err := r.api.CoreV1().Pods(r.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return workload{err: err}
	}
	strays, err := r.uncollected(ctx)
	if err != nil {
		return workload{err: err}
	}
	for _, pod := range pods.Items {
		if !ready(pod) {
			strays = append(strays, fmt.Sprintf("Pod %s is %s on node %q; marked for deletion: %t", pod.Name, pod.Status.Phase, pod.Spec.NodeName, pod.DeletionTimestamp != nil))
		}
	}
	return workload{
		strays: strays, scalings: r.scalings, owned: r.owned, wanted: int(*deployment.Spec.Replicas), reported: int(deployment.Status.ReadyReplicas),
		observed: deployment.Status.ObservedGeneration == deployment.Generation, pods: len(pods.Items), ready: count(pods.Items, ready),
	}
}

func ready(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

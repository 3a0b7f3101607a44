package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile"
	"github.com/minikubeapi/minikube-api/sim"
)

// A testbed is one side with its controllers running. The tester follows its objects and plays its kubelets, in
// the same way on both sides. Neither has a node lifecycle controller, so the nodes need no heartbeats.
type testbed struct {
	*side
	kubelet *loop.Controller
	pods    loop.Informer[*corev1.Pod]
	slices  loop.Informer[*discoveryv1.EndpointSlice]
	readers []func(namespace string) []object

	changedAt sync.Map // by namespace
	held      sync.Map // the namespaces whose Pods cannot stop
	addresses atomic.Int32

	cancel context.CancelFunc
	tasks  errgroup.Group
}

func startOurTestbed(ctx context.Context) (*testbed, error) {
	controllers := slices.DeleteFunc(reconcile.Names(), func(name string) bool { return name == "node-lifecycle" })
	s, err := startOurs(ctx, sim.Config{Members: 1, Nodes: sim.None, Controllers: controllers, LeaseDuration: 10 * time.Minute})
	if err != nil {
		return nil, err
	}
	return newTestbed(ctx, s)
}

func startRealTestbed(ctx context.Context) (*testbed, error) {
	s, err := startReal()
	if err != nil {
		return nil, err
	}
	common := []string{"--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=2000"}
	return newTestbed(ctx, s,
		append([]string{"kube-controller-manager", "--controllers=*,-node-lifecycle-controller"}, common...),
		append([]string{"kube-scheduler"}, common...))
}

// newTestbed starts the given real programs beside a server, and waits until they have placed a Pod.
func newTestbed(ctx context.Context, s *side, programs ...[]string) (_ *testbed, err error) {
	t := &testbed{side: s}
	ctx, t.cancel = context.WithCancel(ctx)
	defer func() {
		if err != nil {
			err = errors.Join(err, t.close())
		}
	}()
	for _, program := range programs {
		if err := t.start(ctx, program[0], program[1:]); err != nil {
			return nil, err
		}
	}
	group, err := loop.NewGroup("differential", "", func(string) *rest.Config { return s.config }, nil)
	if err != nil {
		return nil, err
	}
	group.Add("kubelet", "", t.setup)
	t.tasks.Go(func() error { return group.Run(ctx) })
	if err := t.addNodes(ctx, "shared", 1000); err != nil {
		return nil, err
	}
	return t, t.awaitControllers(ctx)
}

// start runs a real program until ctx ends.
func (t *testbed) start(ctx context.Context, name string, args []string) error {
	kubeconfig, err := os.CreateTemp("", "kubeconfig")
	if err != nil {
		return err
	}
	_, err = kubeconfig.Write(t.kubeconfig)
	program := exec.CommandContext(ctx, realProgram(name), append(args, "--kubeconfig", kubeconfig.Name())...)
	if err := errors.Join(err, kubeconfig.Close(), program.Start()); err != nil {
		return errors.Join(err, os.Remove(kubeconfig.Name()))
	}
	t.tasks.Go(func() error {
		defer os.Remove(kubeconfig.Name())
		if err := program.Wait(); ctx.Err() == nil {
			return fmt.Errorf("%s stopped early: %w", name, err)
		}
		return nil
	})
	return nil
}

func (t *testbed) close() error {
	t.cancel()
	return errors.Join(t.tasks.Wait(), t.stop())
}

// awaitControllers sees one Pod made, placed, and collected as garbage.
func (t *testbed) awaitControllers(ctx context.Context) error {
	const controllers = "/api/v1/namespaces/default/replicationcontrollers"
	probe := edited(object{}, edit{
		"metadata/name": "probe", "spec/template/metadata/labels/app": "probe",
		"spec/template/spec/containers/0": object{"name": "main", "image": "app"},
	})
	_, err := t.must(ctx, request{method: http.MethodPost, path: controllers, body: probe})
	if err == nil {
		err = poll(ctx, func() (bool, error) { return slices.ContainsFunc(t.pods.In("default"), podstate.Ready), nil })
	}
	if err == nil {
		_, err = t.must(ctx, request{method: http.MethodDelete, path: controllers + "/probe?propagationPolicy=Background"})
	}
	if err == nil {
		err = poll(ctx, func() (bool, error) { return len(t.pods.In("default")) == 0, nil })
	}
	return err
}

// addNodes makes a pool of three, in two zones. They differ in size, so that the scheduler seldom has a tie to break.
func (t *testbed) addNodes(ctx context.Context, pool string, scale int) error {
	for n, size := range []struct{ cpu, memory int }{{4, 13}, {6, 9}, {9, 16}} {
		name := fmt.Sprint(pool, "-", n)
		room := object{"cpu": fmt.Sprint(scale * size.cpu), "memory": fmt.Sprint(scale*size.memory, "Gi"), "pods": fmt.Sprint(scale * 10)}
		zone := fmt.Sprint(pool, "-zone-", n/2)
		_, err := t.must(ctx, request{method: http.MethodPost, path: "/api/v1/nodes", body: object{
			"metadata": object{"name": name, "labels": object{"pool": pool, corev1.LabelHostname: name, corev1.LabelTopologyZone: zone}},
			"status":   object{"capacity": room, "allocatable": room, "conditions": []object{{"type": "Ready", "status": "True"}}},
		}})
		if err == nil { // Admission has tainted it as not ready.
			untaint := object{"spec": object{"taints": nil}}
			_, err = t.must(ctx, request{method: http.MethodPatch, path: "/api/v1/nodes/" + name, body: untaint, contentType: string(types.MergePatchType)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *testbed) setup(c *loop.Controller) loop.Reconciler {
	t.kubelet, t.pods = c, loop.Watch(c, loop.Self[*corev1.Pod])
	t.slices = loop.Watch(c, noteChange[*discoveryv1.EndpointSlice](t))
	t.readers = []func(string) []object{
		follow[*corev1.Pod](t), follow[*corev1.PersistentVolumeClaim](t), follow[*corev1.ReplicationController](t),
		follow[*appsv1.Deployment](t), follow[*appsv1.ReplicaSet](t), follow[*appsv1.StatefulSet](t), follow[*appsv1.DaemonSet](t),
		follow[*appsv1.ControllerRevision](t), follow[*batchv1.Job](t), follow[*batchv1.CronJob](t), follow[*policyv1.PodDisruptionBudget](t),
	}
	return t.syncPod
}

func noteChange[T loop.Object](t *testbed) func(T) []loop.Key {
	return func(obj T) []loop.Key {
		t.changedAt.Store(obj.GetNamespace(), time.Now())
		return nil
	}
}

// follow returns the function that reads a namespace's objects of one kind.
func follow[T loop.Object](t *testbed) func(namespace string) []object {
	cache := loop.Watch(t.kubelet, noteChange[T](t))
	return func(namespace string) (all []object) {
		for _, cached := range cache.In(namespace) {
			obj := reply{body: []byte(compact(cached))}.object()
			obj["apiVersion"], obj["kind"] = loop.KindOf[T]().ToAPIVersionAndKind()
			all = append(all, obj)
		}
		return all
	}
}

func (t *testbed) objectsIn(namespace string) (all []object) {
	for _, read := range t.readers {
		all = append(all, read(namespace)...)
	}
	return all
}

func (s *stage) stillFor() time.Duration {
	at, _ := s.changedAt.LoadOrStore(s.namespace, time.Now())
	return time.Since(at.(time.Time))
}

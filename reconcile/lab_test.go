package reconcile_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// The collections of the default namespace.
const (
	pods         = "/api/v1/namespaces/default/pods"
	configMaps   = "/api/v1/namespaces/default/configmaps"
	claims       = "/api/v1/namespaces/default/persistentvolumeclaims"
	events       = "/api/v1/namespaces/default/events"
	deployments  = "/apis/apps/v1/namespaces/default/deployments"
	replicaSets  = "/apis/apps/v1/namespaces/default/replicasets"
	statefulSets = "/apis/apps/v1/namespaces/default/statefulsets"
	daemonSets   = "/apis/apps/v1/namespaces/default/daemonsets"
	revisions    = "/apis/apps/v1/namespaces/default/controllerrevisions"
	jobs         = "/apis/batch/v1/namespaces/default/jobs"
	cronJobs     = "/apis/batch/v1/namespaces/default/cronjobs"
)

const (
	manager = "system:kube-controller-manager"
	account = "system:serviceaccount:kube-system:"

	names  = "{.items[*].metadata.name}"
	images = "{.items[*].spec.containers[0].image}"
	gone   = "404"
)

// lab is a cluster, driven by REST paths and JSONPath as one would with kubectl.
type lab struct {
	*sim.Cluster
	t      testing.TB
	client *kubernetes.Clientset
}

func newLab(t testing.TB, config sim.Config) lab {
	t.Helper()
	cluster := simtest.New(t, config)
	return lab{cluster, t, kubernetes.NewForConfigOrDie(cluster.RESTConfig())}
}

// smallLab has one etcd member, and all controllers unless some are named.
func smallLab(t *testing.T, controllers ...string) lab {
	t.Helper()
	t.Parallel()
	return newLab(t, sim.Config{Members: 1, Controllers: controllers, LeaseDuration: time.Minute})
}

// workload returns the manifest of an apps/v1 kind, whose Pods have the label app=NAME and the image v1.
func workload(kind, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[2]s}},
		template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: v1}]}}, %s}}`, kind, name, spec)
}

// version returns the patch that gives a workload an image, and a way to fail if any.
func version(image, fail string) string {
	return fmt.Sprintf(`spec: {template: {metadata: {annotations: {minikube-api/fail: %s}}, spec: {containers: [{name: main, image: %s}]}}}`, fail, image)
}

func (l lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l lab) must(_ any, err error) {
	l.t.Helper()
	l.check(err)
}

func (l lab) json(text string) []byte {
	l.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	l.check(err)
	return data
}

func (l lab) apply(manifest string) {
	l.t.Helper()
	simtest.Apply(l.t, l.Cluster, string(l.json(manifest)))
}

func (l lab) patch(path, patch string) {
	l.t.Helper()
	l.must(l.client.RESTClient().Patch(types.MergePatchType).RequestURI(path).Body(l.json(patch)).DoRaw(l.t.Context()))
}

func (l lab) delete(path string, policy metav1.DeletionPropagation) {
	l.t.Helper()
	l.must(l.client.RESTClient().Delete().RequestURI(path).Param("propagationPolicy", string(policy)).DoRaw(l.t.Context()))
}

// query returns the words that a JSONPath template prints, sorted, or [gone].
func (l lab) query(ctx context.Context, path, template string) (string, error) {
	body, err := l.client.RESTClient().Get().RequestURI(path).DoRaw(ctx)
	if apierrors.IsNotFound(err) {
		return gone, nil
	} else if err != nil {
		return "", err
	}
	var answer any
	var out strings.Builder
	printer := jsonpath.New(path).AllowMissingKeys(true)
	l.check(json.Unmarshal(body, &answer))
	l.check(printer.Parse(template))
	err = printer.Execute(&out, answer)
	return sortWords(out.String()), err
}

func sortWords(text string) string { return strings.Join(slices.Sorted(strings.FieldsSeq(text)), " ") }

func (l lab) get(path, template string) string {
	l.t.Helper()
	got, err := l.query(l.t.Context(), path, template)
	l.check(err)
	return got
}

// await waits until the template prints these words, in any order.
func (l lab) await(path, template, want string) {
	l.t.Helper()
	simtest.WaitFor(l.t, sortWords(want), func(ctx context.Context) (string, error) { return l.query(ctx, path, template) })
}

// expect is await without the wait.
func (l lab) expect(path, template, want string) {
	l.t.Helper()
	if got := l.get(path, template); got != sortWords(want) {
		l.t.Fatalf("%s of %s is %q, want %q", template, path, got, want)
	}
}

func (l lab) settle() {
	l.t.Helper()
	simtest.Settle(l.t, l.Cluster)
}

func (l lab) inject(fault sim.Fault) *sim.ActiveFault { return simtest.Inject(l.t, l.Cluster, fault) }

// freezeCache makes the controller manager's cache of a resource stale, until the fault is removed.
func (l lab) freezeCache(resource string) *sim.ActiveFault {
	return l.inject(sim.Fault{Match: sim.Match{Resource: resource, User: manager}, Watch: sim.HoldWatch})
}

// awaitRequests waits until at least n requests have matched.
func (l lab) awaitRequests(match sim.Match, n int) {
	l.t.Helper()
	simtest.WaitFor(l.t, n, func(context.Context) (int, error) { return min(len(l.Requests(match)), n), nil })
}

// written returns the names in the requests of a verb that a controller has made, in order.
func (l lab) written(controller, verb, resource string) (targets []string) {
	for _, request := range l.Requests(sim.Match{User: account + controller, Verb: verb, Resource: resource}) {
		targets = append(targets, request.Name)
	}
	return targets
}

func condition(kind string) string {
	return fmt.Sprintf(`{range .status.conditions[?(@.type=="%s")]}{.status}:{.reason}{end}`, kind)
}

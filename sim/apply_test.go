package sim_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const gadgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: small, x-kubernetes-preserve-unknown-fields: true}}}
`

func expectOutcomes(t *testing.T, got []sim.Outcome, want ...sim.Outcome) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("the outcomes (-want +got):\n%s", diff)
	}
}

func TestApplyMergesThreeWays(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	simtest.Apply(t, cluster, gadgetCRD)
	for kind, resource := range map[string]schema.GroupVersionResource{
		"ConfigMap": {Version: "v1", Resource: "configmaps"},
		"Gadget":    {Group: "example.com", Version: "v1", Resource: "gadgets"},
	} {
		head := "apiVersion: " + resource.GroupVersion().String() + "\nkind: " + kind + "\nmetadata: {name: x}\n"
		client := dynamic.NewForConfigOrDie(cluster.RESTConfig()).Resource(resource).Namespace("default")
		expectOutcomes(t, simtest.Apply(t, cluster, head+"data: {kept: a, dropped: b}"), sim.Created)
		_, err := client.Patch(t.Context(), "x", types.MergePatchType, []byte(`{"data": {"theirs": "c"}}`), metav1.PatchOptions{})
		noError(t, err)
		expectOutcomes(t, simtest.Apply(t, cluster, head+"data: {kept: a, dropped: b}"), sim.Unchanged)
		expectOutcomes(t, simtest.Apply(t, cluster, head+"data: {kept: z}"), sim.Configured)

		live, err := client.Get(t.Context(), "x", metav1.GetOptions{})
		noError(t, err)
		if diff := cmp.Diff(map[string]any{"kept": "z", "theirs": "c"}, live.Object["data"]); diff != "" {
			t.Errorf("the %s (-want +got):\n%s", kind, diff)
		}
	}
}

func TestApplyObjectsKnowsBuiltInTypes(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "web"}}}}
	for _, step := range []struct {
		image string
		want  sim.Outcome
	}{{"nginx:1", sim.Created}, {"nginx:1", sim.Unchanged}, {"nginx:2", sim.Configured}} {
		pod.Spec.Containers[0].Image = step.image
		outcomes, err := cluster.ApplyObjects(t.Context(), pod)
		noError(t, err)
		expectOutcomes(t, outcomes, step.want)
	}
	_, err := cluster.ApplyObjects(t.Context(), pod, nil)
	errorWith(t, err, "object 2")
}

func TestApplyFSStartsWithWhatOthersNeed(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	outcomes, err := cluster.ApplyFS(t.Context(), fstest.MapFS{
		"a.yaml": {Data: []byte("{apiVersion: example.com/v1, kind: Gadget, metadata: {name: x, namespace: shop}}")},
		"b.json": {Data: []byte(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}`)},
		// Too large for the annotation that kubectl apply keeps.
		"c.yml": {Data: []byte(strings.Replace(gadgetCRD, "small", strings.Repeat("large", 60_000), 1))},
	}, ".")
	noError(t, err)
	expectOutcomes(t, outcomes, sim.Created, sim.Created, sim.Created)
}

func TestApplyErrorsNameFileAndDocument(t *testing.T) {
	t.Parallel()
	cluster := simtest.New(t, bareConfig)
	for second, phrase := range map[string]string{
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, dta: {}}": `unknown field "dta"`,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: B}}":          "metadata.name: Invalid value",
		"{apiVersion: example.com/v1, kind: Gadget, metadata: {name: b}}": "serves no Gadget",
	} {
		text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\n" + second
		_, err := cluster.ApplyFS(t.Context(), fstest.MapFS{"app/all.yaml": {Data: []byte(text)}}, "app")
		errorWith(t, err, "app/all.yaml, document 2")
		errorWith(t, err, phrase)
	}
}

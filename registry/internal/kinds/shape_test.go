package kinds

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const podWithLaterField = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","namespace":"a"},"spec":{
	"containers":[{"name":"a","image":"a"}],"volumes":[{"name":"a"},{"name":"b","emptyDir":{"mode":511}}]}}`

func TestALaterFieldIsUnknown(t *testing.T) {
	t.Parallel()
	kind := For[*corev1.Pod]()
	parsed, err := kind.Codec.Parse([]byte(podWithLaterField), runtime.ContentTypeJSON)
	if want := `strict decoding error: unknown field "spec.volumes[1].emptyDir.mode"`; err == nil || err.Error() != want {
		t.Errorf("JSON gave %v, want %s", err, want)
	}
	loaded, err := kind.Codec.Load([]byte(podWithLaterField))
	if err != nil {
		t.Fatal(err)
	}
	sent := loaded.DeepCopyObject().(*corev1.Pod)
	sent.Spec.Volumes[1].EmptyDir.Mode = new(int32(0o777))
	var body bytes.Buffer
	if err := protobuf.NewSerializer(nil, nil).Encode(sent, &body); err != nil {
		t.Fatal(err)
	}
	binary, err := kind.Codec.Parse(body.Bytes(), runtime.ContentTypeProtobuf)
	if err != nil {
		t.Fatal(err)
	}
	for source, obj := range map[string]Object{"JSON": parsed, "etcd": loaded, "protobuf": binary} {
		if obj.(*corev1.Pod).Spec.Volumes[1].EmptyDir.Mode != nil {
			t.Errorf("the field was read from %s", source)
		}
	}
}

func TestALaterFieldIsInNoSchema(t *testing.T) {
	t.Parallel()
	kind := For[*corev1.Pod]()
	document, err := kind.OpenAPI()
	if err != nil {
		t.Fatal(err)
	}
	fields := document.Components.Schemas["io.k8s.api.core.v1.EmptyDirVolumeSource"].Properties
	if _, found := fields["mode"]; found || fields["medium"].Description == "" {
		t.Errorf("an emptyDir has the fields %v, want medium, described, and no mode", fields)
	}
	manager, err := kind.FieldManager()
	if err != nil {
		t.Fatal(err)
	}
	applied := &unstructured.Unstructured{}
	if err := applied.UnmarshalJSON([]byte(podWithLaterField)); err != nil {
		t.Fatal(err)
	}
	if _, err := manager.Apply(kind.Codec.New(), applied, "test", false); err == nil || !strings.Contains(err.Error(), "mode: field not declared") {
		t.Errorf("apply gave %v, want a refusal of the field", err)
	}
}

// stored reads an object as it would come from etcd, where no rule has a say.
func stored[T Object](t *testing.T, fields string) T {
	t.Helper()
	kind := For[T]()
	obj, err := kind.Codec.Load([]byte(`{"apiVersion":"` + kind.GVK.GroupVersion().String() + `","kind":"` + kind.GVK.Kind + `",
		"metadata":{"name":"a","namespace":"a","resourceVersion":"1","finalizers":["example.com/hold"]},` + fields + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return obj.(T)
}

func blamed(errs field.ErrorList) (paths []string) {
	for _, err := range errs {
		paths = append(paths, err.Field)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestAClosedFieldIsDroppedUnlessInUse(t *testing.T) {
	t.Parallel()
	const template = `"template":{"spec":{"hostnameOverride":"b","containers":[{"name":"a","image":"a"}]}}`
	for name, old := range map[string]Object{
		"create": nil, "update": stored[*corev1.PodTemplate](t, `"template":{}`), "in use": stored[*corev1.PodTemplate](t, template),
	} {
		obj := stored[*corev1.PodTemplate](t, template)
		Of(obj).Prepare(t.Context(), obj, old)
		if kept := obj.Template.Spec.HostnameOverride != nil; kept != (name == "in use") {
			t.Errorf("%s: kept is %t", name, kept)
		}
	}
}

func TestAnUpdateIsForgivenOnlyTheStoredFaults(t *testing.T) {
	t.Parallel()
	type deployment = appsv1.Deployment
	old := stored[*deployment](t, `"status":{"replicas":-1},"spec":{"selector":{"matchLabels":{"a":"a"}},
		"template":{"metadata":{"labels":{"a":"a"}},"spec":{"containers":[{"name":"a","image":"a","imagePullPolicy":"Seldom"}]}}}`)
	prepend := func(d *deployment, policy corev1.PullPolicy) {
		c := d.Spec.Template.Spec.Containers[0]
		c.Name, c.ImagePullPolicy = "b", policy
		d.Spec.Template.Spec.Containers = slices.Insert(d.Spec.Template.Spec.Containers, 0, c)
	}
	for _, c := range []struct {
		name, part string
		edit       func(*deployment)
		want       []string
	}{
		{name: "finalizers", edit: func(d *deployment) { d.Finalizers = nil }},
		{name: "another field", edit: func(d *deployment) { *d.Spec.Replicas = 2 }},
		{name: "the fault moves", edit: func(d *deployment) { prepend(d, corev1.PullNever) }},
		{name: "status", part: "status", edit: func(d *deployment) { d.Status.ObservedGeneration = 1 }},
		{"a new fault", "", func(d *deployment) { *d.Spec.Replicas = -1 }, []string{"spec.replicas"}},
		{"a new fault in status", "status", func(d *deployment) { d.Status.Replicas = -2 }, []string{"status.replicas"}},
		{"a copy of the fault", "", func(d *deployment) { prepend(d, "Seldom") }, []string{"spec.template.spec.containers[1].imagePullPolicy"}},
		{"another wrong value", "", func(d *deployment) { d.Spec.Template.Spec.Containers[0].ImagePullPolicy = "Often" },
			[]string{"spec.template.spec.containers[0].imagePullPolicy"}},
	} {
		obj, rules := old.DeepCopy(), Of(old).Rules
		if c.part != "" {
			rules = Of(old).Parts[c.part]
		}
		c.edit(obj)
		if diff := cmp.Diff(c.want, blamed(rules.Validate(t.Context(), obj, old))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestARuleOfChangeIsNeverForgiven(t *testing.T) {
	t.Parallel()
	pod := stored[*corev1.Pod](t, `"spec":{"containers":[{"name":"a","image":"a"}]},
		"status":{"qosClass":"BestEffort","containerStatuses":[{"name":"a","state":{"running":{}}}]}`)
	// Its kubelet reports no resources, so even a resize that changes nothing is refused.
	if got := blamed(Of(pod).Parts["resize"].Validate(t.Context(), pod.DeepCopy(), pod)); !slices.Equal(got, []string{"spec"}) {
		t.Errorf("the resize blames %v, want spec", got)
	}
}

func BenchmarkRulesOfACreate(b *testing.B) {
	body := []byte(`{"metadata":{"name":"a","namespace":"a"},"spec":{"selector":{"matchLabels":{"a":"a"}},"template":{"metadata":{"labels":{"a":"a"}},
		"spec":{"containers":[{"name":"a","image":"a:1","ports":[{"containerPort":80}],"resources":{"limits":{"cpu":"1"}}}]}}}}`)
	kind := For[*appsv1.Deployment]()
	for b.Loop() {
		obj, err := kind.Codec.Parse(body, runtime.ContentTypeJSON)
		if err != nil {
			b.Fatal(err)
		}
		kind.Prepare(b.Context(), obj, nil)
		if errs := kind.Validate(b.Context(), obj, nil); len(errs) > 0 {
			b.Fatal(errs)
		}
	}
}

package capacity

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestEveryValueIsCountedOnce(t *testing.T) {
	t.Parallel()
	client := etcdtest.New(t, 1).Client()
	const (
		owners     = `[{"manager":"a"}]`
		note       = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"managedFields":` + owners + `}}`
		widget     = `{"apiVersion":"example.com/v%d","kind":"Widget"}`
		definition = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"},
			"spec":{"group":"example.com","versions":[{"name":"v2"},{"name":"v3","storage":true}]},"status":{"acceptedNames":{"kind":"Widget"}}}`
		notes = 2*pageSize + 100
	)
	for batch := range notes / 100 {
		var puts []clientv3.Op
		for i := range 100 {
			puts = append(puts, clientv3.OpPut(fmt.Sprint("/registry/configmaps/default/", batch*100+i), note))
		}
		must(client.Txn(t.Context()).Then(puts...).Commit())(t)
	}
	owner := metav1.ManagedFieldsEntry{Manager: "kubelet"}
	var pod bytes.Buffer
	must(0, protobuf.NewSerializer(nil, nil).Encode(&corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{owner}},
	}, &pod))(t)
	for key, value := range map[string]string{
		"/registry/apiextensions.k8s.io/customresourcedefinitions/widgets.example.com": definition,

		"/registry/example.com/widgets/a": fmt.Sprintf(widget, 1), "/registry/example.com/widgets/b": fmt.Sprintf(widget, 2),
		"/registry/example.com/widgets/c": fmt.Sprintf(widget, 2), "/registry/pods/default/web": pod.String(),
		"/registry/pods/default/broken": "junk", "/elsewhere": note,
	} {
		must(client.Put(t.Context(), key, value))(t)
	}

	got := must(Measure(t.Context(), client, ""))(t)
	got.Etcd.SizeBytes, got.Etcd.ReclaimableBytes = 0, 0
	each := len(fmt.Sprintf(widget, 1))
	want := Report{
		Kinds: []Kind{
			{"ConfigMap", notes, notes * len(note), len(note), notes * len(owners)},
			{"CustomResourceDefinition.apiextensions.k8s.io", 1, len(definition), len(definition), 0},
			{"Widget.example.com", 3, 3 * each, each, 0},
			{"Pod", 1, pod.Len(), pod.Len(), owner.Size()},
		},
		CRDs:     []CRD{{"widgets.example.com", "v3", map[string]int{"v1": 1, "v2": 2, "v3": 0}}},
		Etcd:     Etcd{QuotaBytes: 2 << 30},
		Warnings: []string{"/registry/pods/default/broken is not counted: its 4 bytes cannot be read as an object"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestADatabaseFillsAndEmpties(t *testing.T) {
	t.Parallel()
	client := etcdtest.Start(t, etcd.Config{Members: 1, QuotaBytes: 4 << 20}).Client()
	// A compaction that is waited for also writes out etcd's batch, so that the sizes are current.
	compact := func(revision int64) Report {
		must(client.Compact(t.Context(), revision, clientv3.WithCompactPhysical()))(t)
		return must(Measure(t.Context(), client, ""))(t)
	}
	for i, full := 0, false; !full; i++ {
		report := compact(must(client.Put(t.Context(), fmt.Sprint("/filler/", i), strings.Repeat("x", 100<<10)))(t).Header.Revision)
		if full = report.Etcd.SizeBytes*5 >= report.Etcd.QuotaBytes*4; full != (len(report.Warnings) == 1) {
			t.Fatalf("%+v has the warnings %q", report.Etcd, report.Warnings)
		}
	}
	must(client.Delete(t.Context(), "/filler/", clientv3.WithPrefix()))(t)
	var report Report
	for range 3 { // Pages are free only once no transaction can still see them.
		report = compact(must(client.Put(t.Context(), "/tick", ""))(t).Header.Revision)
	}
	if report.Etcd.ReclaimableBytes < 2<<20 || len(report.Warnings) != 1 {
		t.Errorf("after deleting: %+v, %q; want most of it reclaimable, and still a warning", report.Etcd, report.Warnings)
	}
	must(client.Defragment(t.Context(), ""))(t)
	if report = must(Measure(t.Context(), client, ""))(t); len(report.Warnings) > 0 {
		t.Errorf("after defragmenting: %q", report.Warnings)
	}
}

package decoded

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

const stored = `{"kind":"ConfigMap","apiVersion":"v1","metadata":{"name":"a","labels":{"l":"1"}},"data":{"k":"v"}}`

// counter is the codec of ConfigMaps, and counts its decodings.
type counter struct {
	kinds.Codec
	loads  int
	remote bool
}

func (c *counter) Load(value []byte) (kinds.Object, error) {
	c.loads++
	return c.Codec.Load(value)
}

func (c *counter) Remote() bool { return c.remote }

func counted() (*kinds.Kind, *counter) {
	kind := *kinds.For[*corev1.ConfigMap]()
	c := &counter{Codec: kind.Codec}
	kind.Codec = c
	return &kind, c
}

func read(t *testing.T, kind *kinds.Kind, entry *store.Entry) *Item {
	t.Helper()
	item, err := Read(t.Context(), kind, entry)
	if err != nil {
		t.Fatal(err)
	}
	return item
}

func TestAValueIsDecodedAtMostOnce(t *testing.T) {
	for name, test := range map[string]struct {
		own, remote bool
		loads       int
	}{
		"written by this server": {own: true, loads: 0},
		"written by another":     {loads: 1},
		"converted by a webhook": {remote: true, loads: 3},
	} {
		kind, c := counted()
		c.remote = test.remote
		entry := &store.Entry{Value: []byte(stored), Revision: 7, Own: test.own}
		for range 3 {
			want := strings.Replace(stored, `"name"`, `"resourceVersion":"7","name"`, 1)
			if got := string(read(t, kind, entry).AppendJSON(nil)); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
		if c.loads != test.loads {
			t.Errorf("%s: decoded %d times, want %d", name, c.loads, test.loads)
		}
	}
}

func TestWhatIsRememberedIsForOneKind(t *testing.T) {
	entry := &store.Entry{Value: []byte(stored)}
	for range 2 { // as when a CRD is edited
		if kind, _ := counted(); read(t, kind, entry).Kind != kind {
			t.Error("got the item of an earlier Kind")
		}
	}
}

func TestReadersCannotChangeEachOthersObjects(t *testing.T) {
	kind, entry := kinds.For[*corev1.ConfigMap](), &store.Entry{Value: []byte(stored)}
	read(t, kind, entry).Object().GetLabels()["l"] = "2"
	if got := read(t, kind, entry).Object().GetLabels()["l"]; got != "1" {
		t.Errorf("the label is %q", got)
	}
}

func TestProtobufIsNotTakenForTheJSONInsideIt(t *testing.T) {
	kind := kinds.For[*corev1.ConfigMap]()
	large := kind.Codec.New().(*corev1.ConfigMap)
	large.Name, large.Data = "large", map[string]string{"a": stored, "b": strings.Repeat("<", 200_000)}
	value, err := kind.Codec.Store(t.Context(), large)
	if err != nil || !strings.HasPrefix(string(value), "k8s") {
		t.Fatalf("Store = %.10q, %v", value, err)
	}
	if got := read(t, kind, &store.Entry{Value: value, Own: true}).Object().GetName(); got != "large" {
		t.Errorf("the name is %q", got)
	}
}

func TestABadValueFailsOnlyItsOwnRead(t *testing.T) {
	kind, bad := kinds.For[*corev1.ConfigMap](), &store.Entry{Key: "/registry/configmaps/default/bad", Value: []byte("{")}
	if items, err := ReadAll(t.Context(), kind, []*store.Entry{bad, {Value: []byte(stored)}}); len(items) != 1 || err != nil {
		t.Errorf("ReadAll = %v, %v", items, err)
	}
	if _, err := Read(t.Context(), kind, bad); err == nil || !strings.Contains(err.Error(), bad.Key) {
		t.Errorf("Read = %v, which should name the key", err)
	}
}

func TestASetFollowsTheCache(t *testing.T) {
	st, err := store.Open(t.Context(), etcdtest.New(t, 1).Client(), "test", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go st.Run(ctx, time.Hour)
	defer func() { stop(); <-st.Stopped() }()
	put := func(key string) {
		t.Helper()
		if _, err := st.Commit(ctx, store.Op{Key: key, Value: []byte(stored)}); err != nil {
			t.Fatal(err)
		}
		_ = st.Sync(ctx) // It fails while the cache is frozen.
	}
	set, builds := NewSet[*corev1.ConfigMap](st), 0
	count := Derive(func() int { builds++; return len(set.List("")) }, set)

	count()
	put("/registry/secrets/default/a")
	if got := count(); got != 0 || builds != 1 {
		t.Errorf("after a change to another kind: %d objects and %d builds", got, builds)
	}
	put("/registry/configmaps/default/a")
	if got := count(); got != 1 || builds != 2 {
		t.Errorf("after a change: %d objects and %d builds", got, builds)
	}

	st.Freeze(true)
	put("/registry/configmaps/default/b")
	if _, found := set.Get("default", "b"); found {
		t.Error("Get saw past the cache")
	}
	if _, err := set.Find(ctx, "default", "b"); err != nil {
		t.Errorf("Find = %v, of an object that only the cache lacks", err)
	}
	if _, err := set.Find(ctx, "default", "c"); !apierrors.IsNotFound(err) {
		t.Errorf("Find = %v, of an absent object", err)
	}
}

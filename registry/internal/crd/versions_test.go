package crd_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	counted   = "properties: {count: {type: integer}}"
	storeInV2 = "[{op: replace, path: /spec/versions/0/storage, value: false}, {op: replace, path: /spec/versions/1/storage, value: true}]"
	dropV1    = "[{op: remove, path: /spec/versions/0}]"
)

// renamer turns v1's size into v2's count.
var renamer = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	_ = json.NewDecoder(r.Body).Decode(&review)
	response := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	sizeField := map[string]string{"example.com/v1": "size", "example.com/v2": "count"}
	for _, object := range review.Request.Objects {
		widget := &unstructured.Unstructured{}
		_ = widget.UnmarshalJSON(object.Raw)
		spec, _ := widget.Object["spec"].(map[string]any)
		if size, found := spec[sizeField[widget.GetAPIVersion()]]; found {
			delete(spec, sizeField[widget.GetAPIVersion()])
			spec[sizeField[review.Request.DesiredAPIVersion]] = size
		}
		widget.SetAPIVersion(review.Request.DesiredAPIVersion)
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: widget})
	}
	review.Request, review.Response = nil, response
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(&review)
})

func conversion(clientConfig string) string {
	return "conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: " + clientConfig + "}}"
}

// startConverted returns a server with one Widget, a, of size 1, stored in v1.
func startConverted(t *testing.T, handler http.Handler) (*apitest.Server, *apitest.Webhook) {
	t.Helper()
	s := start(t, version("v1", sized, "subresources: {status: {}}"), version("v2", counted, "subresources: {status: {}}"))
	hook := apitest.NewWebhook(t, handler)
	s.Expect("MERGE "+widgetsCRD, "spec: {"+conversion(hook.ClientConfig())+"}", 200)
	s.Expect("APPLY "+widgets+"/a?fieldManager=old", widget("a", "size: 1"), 201)
	return s, hook
}

func TestServedAndDeprecatedVersions(t *testing.T) {
	s := start(t, version("v1", sized, "deprecated: true"), version("v2", sized, ""), version("v3beta1", sized, "deprecated: true, deprecationWarning: go away"))
	s.Expect("GET /apis/example.com", "", 200, `"preferredVersion":{"groupVersion":"example.com/v2"`)
	s.Expect("GET "+widgets, "", 200, "example.com/v1 Widget is deprecated; use example.com/v2 Widget")
	s.Expect("GET /apis/example.com/v3beta1/widgets", "", 200, "go away")
	s.Expect("JSONPATCH "+widgetsCRD, "[{op: replace, path: /spec/versions/1/served, value: false}]", 200)
	s.Expect("GET "+widgetsV2, "", 404)
	s.Expect("GET "+widgets, "", 200, `Widget is deprecated"`)
}

func TestOnlyAWriteMigrates(t *testing.T) {
	s, _ := startConverted(t, renamer)
	s.Expect("JSONPATCH "+widgetsCRD, storeInV2, 200, `"storedVersions":["v1","v2"]`)
	before := stored(t, s)
	read := s.Expect("GET "+widgetsV2+"/a", "", 200, `"count":1`)
	if now := stored(t, s); now != before {
		t.Errorf("a read changed etcd: %s", cmp.Diff(before, now))
	}
	migrated := s.Expect("PUT "+widgetsV2+"/a", read.Body, 200, `"generation":1`)
	if now := stored(t, s); !strings.HasPrefix(now, `{"apiVersion":"example.com/v2"`) || !strings.Contains(now, `"count":1`) {
		t.Errorf("after a write etcd has %s", now)
	}
	s.Expect("PUT "+widgetsV2+"/a", migrated.Body, 200, `"resourceVersion":"`+revisionOf(t, migrated)+`"`)

	s.Expect("JSONPATCH "+widgetsCRD, dropV1, 422, "status.storedVersions[0]")
	s.Expect("MERGE "+widgetsCRD+"/status", "status: {storedVersions: [v2]}", 200)
	s.Expect("JSONPATCH "+widgetsCRD, dropV1, 200)
	// Its one owner wrote in the version that is gone.
	s.Expect("APPLY "+widgetsV2+"/a?fieldManager=new", inV2(widget("a", "count: 2")), 500, "invalid group/version: example.com/v1")
	s.Expect("MERGE "+widgetsV2+"/a", "spec: {count: 2}", 200, "!managedFields")
	s.Expect("APPLY "+widgetsV2+"/a?fieldManager=new", inV2(widget("a", "count: 2")), 200, `"count":2`)
}

func TestAVersionDroppedTooSoonCanBePutBack(t *testing.T) {
	s := start(t, version("v1", sized, ""), version("v2", sized, ""))
	s.Expect("POST "+widgets, widget("a", "size: 1"), 201)
	s.Expect("JSONPATCH "+widgetsCRD, storeInV2, 200)
	s.Expect("MERGE "+widgetsCRD+"/status", "status: {storedVersions: [v2]}", 200)
	s.Expect("JSONPATCH "+widgetsCRD, dropV1, 200)
	s.Expect("GET "+widgetsV2+"/a", "", 500, "invalid group/version: example.com/v1")
	redefine(s, version("v1", sized, ""), version("v2", sized, ""))
	s.Expect("GET "+widgetsV2, "", 200, `"size":1`)
}

func TestEveryVerbConverts(t *testing.T) {
	s, _ := startConverted(t, renamer)
	v2 := dynamic.NewForConfigOrDie(s.Config).Resource(schema.GroupVersionResource{Group: "example.com", Version: "v2", Resource: "widgets"})
	watch, err := v2.Watch(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer watch.Stop()

	s.Expect("POST "+widgetsV2, inV2(widget("b", "count: 2")), 201, `"count":2`)
	s.Expect("MERGE "+widgetsV2+"/b", "spec: {count: 3}", 200, `"count":3`)
	s.Expect("MERGE "+widgetsV2+"/b/status", "status: {size: 3}", 200, `"count":3`)
	s.Expect("APPLY "+widgetsV2+"/a?fieldManager=new", inV2(widget("a", "count: 4")), 409, `conflict with \"old\"`)
	s.Expect("APPLY "+widgetsV2+"/a?fieldManager=new&force=true", inV2(widget("a", "count: 4")), 200)
	s.Expect("GET "+widgets, "", 200, `"spec":{"size":4}`, `"spec":{"size":3}`)
	s.Expect("DELETE "+widgetsV2, "", 200, `"count":4`)
	s.Expect("GET /metrics", "", 200, `apiserver_conversion_webhook_request_total{result="success"}`,
		`apiserver_crd_conversion_webhook_duration_seconds_count{crd_name="widgets.example.com",from_version="v2",succeeded="true",to_version="v1"}`)

	for _, want := range []int64{1, 2, 3, 3, 4} {
		event := <-watch.ResultChan()
		obj, ok := event.Object.(*unstructured.Unstructured)
		if !ok {
			t.Fatalf("got the event %v", event)
		}
		if got, _, _ := unstructured.NestedInt64(obj.Object, "spec", "count"); got != want {
			t.Errorf("%s %v: want the count %d", event.Type, obj, want)
		}
	}
}

func TestADeadWebhookFailsOnlyWhatNeedsIt(t *testing.T) {
	s, hook := startConverted(t, renamer)
	s.Expect("GET "+widgetsV2+"/a", "", 200)
	hook.Close()
	const failed = "conversion webhook for example.com/v1, Kind=Widget failed"
	s.Expect("GET "+widgetsV2+"/a", "", 500, failed)
	s.Expect("GET "+widgetsV2, "", 500, failed)
	s.Expect("GET "+widgetsV2+"?watch=true&resourceVersion=1", "", 200, "ERROR")
	s.Expect("POST "+widgetsV2, inV2(widget("b", "")), 500, "Kind=Widget failed")
	s.Expect("GET /metrics", "", 200, `apiserver_conversion_webhook_request_total{result="failure"}`)

	s.Expect("MERGE "+widgets+"/a", "spec: {size: 2}", 200)
	s.Expect("GET "+widgets, "", 200, `"size":2`, `!"name":"b"`)
	s.Expect("DELETE "+widgetsCRD, "", 200)
	s.Await("GET "+widgetsCRD, 404)
}

func TestAWebhookThatHangsStallsNothingElse(t *testing.T) {
	asked, released := make(chan struct{}), make(chan struct{})
	s, _ := startConverted(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		close(asked)
		<-r.Context().Done()
		close(released)
	}))
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	go s.Client.RESTClient().Get().AbsPath(widgetsV2).Do(ctx)
	<-asked
	s.Expect("MERGE "+widgets+"/a", "spec: {size: 2}", 200)
	s.Expect("GET "+widgets+"?resourceVersion=0", "", 200, `"size":2`)
	s.Expect("POST "+crds, definition("gadgets", "kind: Gadget", version("v1", sized, "")), 201)
	s.Expect("GET /apis/example.com/v1/gadgets", "", 200)
	giveUp()
	<-released
}

func TestAWebhooksAnswerIsChecked(t *testing.T) {
	var spoil atomic.Pointer[[2]string]
	s, _ := startConverted(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		honest := httptest.NewRecorder()
		renamer.ServeHTTP(honest, r)
		_, _ = w.Write(bytes.Replace(honest.Body.Bytes(), []byte(spoil.Load()[0]), []byte(spoil.Load()[1]), 1))
	}))
	for _, c := range []struct {
		from, to string
		code     int
		want     string
	}{
		{`{`, `<`, 500, "invalid character"},
		{`ConversionReview`, `Other`, 500, "expected webhook response of"},
		{`"response"`, `"other"`, 500, "no response provided"},
		{`"uid":"`, `"uid":"x`, 500, "expected response.uid"},
		{`"status":"Success"`, `"status":"Failure","message":"no can do"`, 500, "failed: no can do"},
		{`"convertedObjects"`, `"other"`, 500, "returned 0 objects, expected 1"},
		{`example.com/v2`, `example.com/v1`, 500, "invalid groupVersion"},
		{`"name":"a"`, `"name":"b"`, 500, "default/b"},
		{`"name":"a"`, `"name":"a","labels":{"a b":"c"}`, 500, "metadata.labels"},
		{`"name":"a"`, `"name":"a","labels":{"new":"label"}`, 200, `"new":"label"`},
		{`"name":"a"`, `"name":"a","finalizers":["new"]`, 200, "!finalizers"},
		{`"count":1`, `"count":1,"extra":1`, 200, "!extra"},
	} {
		spoil.Store(&[2]string{c.from, c.to})
		s.Expect("GET "+widgetsV2+"/a", "", c.code, c.want)
	}
}

func TestAnApplyIsRefusedRatherThanLoseAFieldThatAnOwnersVersionLacks(t *testing.T) {
	s := start(t, version("v1", sized, ""), version("v2", "properties: {size: {type: integer}, colour: {type: string, default: red}}", ""))
	s.Expect("JSONPATCH "+widgetsCRD, storeInV2, 200)
	s.Expect("APPLY "+widgets+"/a?fieldManager=old", widget("a", "size: 1"), 201)
	for _, colour := range []string{"blue", "green"} {
		s.Expect("APPLY "+widgetsV2+"/a?fieldManager=new", inV2(widget("a", "colour: "+colour)), 500, ".spec.colour: field not declared in schema")
	}
	// A patch goes through, at the price of the record of owners.
	s.Expect("MERGE "+widgetsV2+"/a", "spec: {colour: pink}", 200, "pink", "!managedFields")
}

func TestAnApplyInAnotherVersionKeepsWhatOthersOwn(t *testing.T) {
	s := start(t, version("v1", sized, ""), version("v2", sized, ""))
	const bare = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"
	s.Expect("APPLY "+widgets+"/a?fieldManager=m", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, labels: {a: b}}, spec: {}}", 201)
	s.Expect("MERGE "+widgets+"/a?fieldManager=other", "spec: {size: 1}", 200)
	s.Expect("APPLY "+widgetsV2+"/a?fieldManager=m", inV2(bare), 200, `"spec":{"size":1}`, `!"labels"`)
}

package registry_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

// fuzzedObjects have much that is parsed: schedules, addresses, quantities, schemas and rules.
var fuzzedObjects = []struct{ collection, name, body string }{
	{deployments, "web", deployment},
	{services, "web", `{"metadata":{"name":"web"},"spec":{"type":"NodePort","externalIPs":["192.0.2.1"],"ports":[{"port":80,"targetPort":"http"}]}}`},
	{"/api/v1/namespaces/default/pods", "web", `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web"},"spec":{"automountServiceAccountToken":false,
		"containers":[{"name":"c","image":"i","resources":{"limits":{"cpu":"1"}},"env":[{"name":"A","valueFrom":{"fieldRef":{"fieldPath":"metadata.labels['a']"}}}]}]}}`},
	{"/apis/batch/v1/namespaces/default/cronjobs", "web", `{"apiVersion":"batch/v1","kind":"CronJob","metadata":{"name":"web"},"spec":{"schedule":"*/5 1-3 * * MON",
		"timeZone":"UTC","jobTemplate":{"spec":{"template":{"spec":{"restartPolicy":"Never","containers":[{"name":"c","image":"i"}]}}}}}}`},
	{"/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "toys.example.com", `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition",
		"metadata":{"name":"toys.example.com"},"spec":{"group":"example.com","scope":"Cluster","names":{"kind":"Toy","plural":"toys"},"versions":[{
		"name":"v1","served":true,"storage":true,"subresources":{"status":{},"scale":{"specReplicasPath":".spec.n","statusReplicasPath":".status.n"}},
		"additionalPrinterColumns":[{"name":"N","type":"integer","jsonPath":".spec.n"}],
		"schema":{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true,"properties":{"spec":{"type":"object",
		"properties":{"n":{"type":"integer","default":1}},"x-kubernetes-validations":[{"rule":"self.n > 0"}]}}}}}]}}`},
	{"/apis/example.com/v1/toys", "web", `{"apiVersion":"example.com/v1","kind":"Toy","metadata":{"name":"web"},"spec":{"n":2},"status":{"n":[null]}}`},
}

// FuzzRequests looks for a request that makes the server panic, which it would report as such.
func FuzzRequests(f *testing.F) {
	s := apitest.New(f, registry.Config{DisableAdmissionPlugins: []string{"ServiceAccount"}})
	types := []string{"application/json", "application/yaml", "application/vnd.kubernetes.protobuf", merge, strategic, jsonPatch, apply}
	for i, o := range fuzzedObjects {
		s.Await("GET "+o.collection, 200)
		s.Create(o.collection, o.body)
		for n, body := range []string{o.body, "a: &a {b: *a}", "k8s\x00\x0a\x00\x12\x02\x0a\x00", `null`, `{"spec":{"$patch":"replace"}}`, `[{"op":"add","path":""}]`, o.body} {
			f.Add(uint8(i), uint8(n), body)
		}
		f.Add(uint8(i), uint8(0), "application/json;as=Table;v=v1;g=meta.k8s.io")
		f.Add(uint8(i), uint8(0), "limit=1&continue=&labelSelector=a in (b)&fieldSelector=metadata.name!=a")
	}
	f.Fuzz(func(t *testing.T, object, encoding uint8, text string) {
		o, contentType := fuzzedObjects[int(object)%len(fuzzedObjects)], types[int(encoding)%len(types)]
		try := func(method, path, body string, header ...string) {
			if got := s.In(t).Do(method, o.collection+path, body, header...); got.Code == 500 && strings.Contains(got.Body, "panic: ") {
				t.Errorf("%s %s%s with %q: %s", method, o.collection, path, header, got.Body)
			}
		}
		// The body of a DELETE can switch its dry run off, so that names no object.
		one := "/" + o.name
		writes := [][2]string{{"POST", ""}, {"PUT", one}, {"DELETE", "/absent"}}
		if strings.Contains(contentType, "patch") {
			writes = [][2]string{{"PATCH", one}, {"PATCH", one + "/status"}, {"PATCH", one + "/scale"}}
		}
		for _, w := range writes {
			try(w[0], w[1]+"?dryRun=All&fieldManager=m", text, "Content-Type", contentType)
		}
		try("GET", "?"+url.Values{[]string{"continue", "fieldSelector", "labelSelector"}[encoding%3]: {text}}.Encode(), "")
		if query, err := url.ParseQuery(text); err == nil && !query.Has("watch") && !query.Has("resourceVersion") { // Both can wait.
			try("GET", "?"+query.Encode(), "")
		}
		if !strings.ContainsFunc(text, unicode.IsControl) {
			try("GET", "", "", "Accept", text)
		}
	})
}

package podconfig

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func inputs(t *testing.T, spec string) *Inputs {
	return &Inputs{
		Pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "shop", Labels: map[string]string{"b": "2", "a": "1"}},
			Spec:       *parse[corev1.PodSpec](t, spec),
		},
		PodIP:       "10.244.1.2",
		Allocatable: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8")},
		ConfigMaps:  map[string]*corev1.ConfigMap{"settings": {Data: map[string]string{"MODE": "fast"}}},
		Secrets:     map[string]*corev1.Secret{"keys": {Data: map[string][]byte{"door": []byte("open")}}},
	}
}

func TestEnv(t *testing.T) {
	for container, want := range map[string]string{
		`envFrom: [{prefix: X_, configMapRef: {name: settings}}, {secretRef: {name: keys}}]`:          "X_MODE=fast door=open",
		`envFrom: [{configMapRef: {name: settings}}], env: [{name: MODE, value: "very $(MODE)"}]`:     "MODE=very fast",
		`env: [{name: A, value: "$(B) $$(B) $ $(B"}, {name: B, value: b}, {name: C, value: "$(B)$"}]`: "A=$(B) $(B) $ $(B B=b C=b$",
		`env: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['b']"}}}]`:                "A=2",
		`env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]`:                     "A=8",
		`env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: safe, optional: true}}}]`:        "",
		`env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: safe}}}]`:                        "couldn't find key safe in Secret shop/keys",
		`env: [{name: A, valueFrom: {configMapKeyRef: {name: other, key: k}}}]`:                       `configmap "other" not found`,
		`envFrom: [{secretRef: {name: other}}]`:                                                       `secret "other" not found`,
		`resources: {requests: {cpu: 250m}}, env: [{name: A, valueFrom: {resourceFieldRef: {resource: requests.cpu}}},
			{name: B, valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: 1m}}}]`: "A=1 B=250",
	} {
		env, err := inputs(t, "").Env(parse[corev1.Container](t, strings.ReplaceAll(container, "\t", " ")), nil)
		got := strings.Join(env.List(), " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %q, want %q", container, got, want)
		}
	}
}

func TestVariablesThatDoubleAreRefused(t *testing.T) {
	c := &corev1.Container{Env: []corev1.EnvVar{{Name: "A", Value: "x"}}}
	for range 100 {
		c.Env = append(c.Env, corev1.EnvVar{Name: "A", Value: "$(A)$(A)"})
	}
	if _, err := inputs(t, "").Env(c, nil); !errors.Is(err, errTooLong) {
		t.Errorf("the error is %v", err)
	}
}

func TestServiceVariables(t *testing.T) {
	service := parse[corev1.Service](t, "metadata: {name: my-db}, spec: {clusterIP: 10.0.0.7, ports: [{name: sql, port: 5432, protocol: TCP}]}")
	env, _ := inputs(t, "").Env(&corev1.Container{}, []*corev1.Service{service})
	got := env.Expand("$(MY_DB_SERVICE_HOST) $(MY_DB_SERVICE_PORT_SQL) $(MY_DB_PORT) $(MY_DB_PORT_5432_TCP_PROTO)")
	if want := "10.0.0.7 5432 tcp://10.0.0.7:5432 tcp"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestFiles(t *testing.T) {
	for volume, want := range map[string]string{
		`configMap: {name: settings}`: "map[MODE:-rw-r--r-- fast]",
		`secret: {secretName: keys, items: [{key: door, path: a/b, mode: 0400}]}`:    "map[a/b:-r-------- open]",
		`secret: {secretName: keys, items: [{key: safe, path: a}]}`:                  "references non-existent secret key: safe",
		`configMap: {name: other, optional: true}`:                                   "map[]",
		`downwardAPI: {items: [{path: l, fieldRef: {fieldPath: metadata.labels}}]}`:  "map[l:-rw-r--r-- a=\"1\"\nb=\"2\"]",
		`projected: {sources: [{configMap: {name: settings}}, {secret: {name: x}}]}`: `secret "x" not found`,
	} {
		files, err := inputs(t, "").Files(parse[corev1.Volume](t, volume))
		shown := map[string]string{}
		for path, file := range files {
			shown[path] = fmt.Sprintf("%v %s", file.Mode, file.Data)
		}
		got := fmt.Sprint(shown)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %q, want %q", volume, got, want)
		}
	}
}

func TestResolvConf(t *testing.T) {
	const search = "search shop.svc.cluster.local svc.cluster.local cluster.local"
	for spec, want := range map[string]string{
		"":                  search + "\nnameserver 10.0.0.10\noptions ndots:5\n",
		"hostNetwork: true": "nameserver 172.18.0.1\n",
		"dnsConfig: {searches: [a.b], options: [{name: ndots, value: '2'}, {name: edns0}]}": search + " a.b\nnameserver 10.0.0.10\noptions ndots:2 edns0\n",
		"dnsPolicy: None, dnsConfig: {nameservers: [10.0.0.53]}":                            "nameserver 10.0.0.53\n",
	} {
		if got := inputs(t, spec).ResolvConf(); got != want {
			t.Errorf("%s: %q, want %q", spec, got, want)
		}
	}
}

package simtest_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func TestAManagerServesTheLoadedWebhooks(t *testing.T) {
	t.Parallel()
	ctrl.SetLogger(logr.Discard())
	cluster := simtest.New(t, sim.Config{Members: 1})
	hooks := simtest.LoadWebhooks(t, cluster, "testdata/webhooks.yaml")
	manager, err := ctrl.NewManager(cluster.RESTConfig(), ctrl.Options{
		Metrics:       metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{Host: hooks.Host, Port: hooks.Port, CertDir: hooks.CertDir}),
	})
	if err != nil {
		t.Fatal(err)
	}
	deny := func(context.Context, admission.Request) admission.Response {
		return admission.Denied("keep no secrets")
	}
	manager.GetWebhookServer().Register("/validate", &webhook.Admission{Handler: admission.HandlerFunc(deny)})
	var askedToConvert atomic.Bool
	manager.GetWebhookServer().Register("/convert", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { askedToConvert.Store(true) }))
	stopped := make(chan error)
	go func() { stopped <- manager.Start(t.Context()) }()
	t.Cleanup(func() { <-stopped })
	hooks.Wait(t)

	_, err = cluster.Apply(t.Context(), "apiVersion: v1\nkind: Secret\nmetadata: {name: key}")
	if err == nil || !strings.Contains(err.Error(), "keep no secrets") {
		t.Errorf("creating a Secret gives %v, want the webhook's denial", err)
	}
	_, err = cluster.Apply(t.Context(), "apiVersion: example.com/v2\nkind: Gadget\nmetadata: {name: g}")
	if !askedToConvert.Load() {
		t.Errorf("creating a v2 Gadget did not reach the conversion webhook: %v", err)
	}
}

func TestManifestsWithNoWebhookFailTheTest(t *testing.T) {
	rehearse(t, func(t testing.TB) {
		simtest.LoadWebhooks(t, simtest.New(t, sim.Config{Members: 1}), "testdata/web.yaml")
	}, "no webhook in testdata/web.yaml")
}

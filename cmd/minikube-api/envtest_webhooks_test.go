package main

import (
	"context"
	"errors"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	conversionwebhook "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// A Widget has a size in v1, which is stored, and the same number as a count in v2.
type (
	widgetV1 struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Size              int `json:"size,omitempty"`
	}
	widgetV2 struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Count             int `json:"count,omitempty"`
	}
)

func (w *widgetV1) DeepCopyObject() runtime.Object {
	return &widgetV1{w.TypeMeta, *w.DeepCopy(), w.Size}
}
func (w *widgetV2) DeepCopyObject() runtime.Object {
	return &widgetV2{w.TypeMeta, *w.DeepCopy(), w.Count}
}
func (*widgetV1) Hub() {}

var _ conversion.Convertible = (*widgetV2)(nil)

func (w *widgetV2) ConvertTo(hub conversion.Hub) error {
	hub.(*widgetV1).ObjectMeta, hub.(*widgetV1).Size = w.ObjectMeta, w.Count
	return nil
}

func (w *widgetV2) ConvertFrom(hub conversion.Hub) error {
	w.ObjectMeta, w.Count = hub.(*widgetV1).ObjectMeta, hub.(*widgetV1).Size
	return nil
}

type widgetDefaulter struct{}

func (widgetDefaulter) Default(_ context.Context, w *widgetV1) error {
	if w.Size == 0 {
		w.Size = 3
	}
	return nil
}

func refuseLarge(_ context.Context, r admission.Request) admission.Response {
	if strings.Contains(string(r.Object.Raw), `"size":99`) {
		return admission.Errored(403, errors.New("too large"))
	}
	return admission.Allowed("")
}

func TestEnvtestInstallsWebhooksOnTheAssets(t *testing.T) {
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	scheme := runtime.NewScheme()
	must(nil, apiextensionsv1.AddToScheme(scheme))
	for version, obj := range map[string]runtime.Object{"v1": &widgetV1{}, "v2": &widgetV2{}} {
		groupVersion := schema.GroupVersion{Group: "example.com", Version: version}
		scheme.AddKnownTypeWithName(groupVersion.WithKind("Widget"), obj)
		metav1.AddToGroupVersion(scheme, groupVersion)
	}
	t.Setenv("KUBEBUILDER_ASSETS", strings.TrimSpace(newSession(t).expect("envtest-assets bin", 0)))
	environment := &envtest.Environment{
		UseExistingCluster: new(false), Scheme: scheme, CRDDirectoryPaths: []string{"testdata/widgets/crd.yaml"},
		WebhookInstallOptions: envtest.WebhookInstallOptions{Paths: []string{"testdata/widgets/webhooks.yaml"}},
	}
	must(environment.Start())
	defer func() { must(nil, environment.Stop()) }()

	options := environment.WebhookInstallOptions
	server := webhook.NewServer(webhook.Options{Host: options.LocalServingHost, Port: options.LocalServingPort, CertDir: options.LocalServingCertDir})
	server.Register("/mutate", admission.WithDefaulter(scheme, widgetDefaulter{}))
	server.Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(refuseLarge)})
	server.Register("/convert", conversionwebhook.NewWebhookHandler(scheme, conversionwebhook.NewRegistry()))
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- server.Start(ctx) }()
	defer func() { stop(); must(nil, <-stopped) }()
	simtest.WaitFor(t, true, func(context.Context) (bool, error) { return server.StartedChecker()(nil) == nil, nil })

	widgets, err := client.New(environment.Config, client.Options{Scheme: scheme})
	must(nil, err)
	// The admission webhooks ask for v1, so a v2 passes through all three.
	widget := &widgetV2{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a"}}
	if err := widgets.Create(ctx, widget); err != nil || widget.Count != 3 {
		t.Fatalf("a new Widget has the count %d, %v; want the default, 3", widget.Count, err)
	}
	widget.Count = 99
	if err := widgets.Update(ctx, widget); err == nil || !strings.Contains(err.Error(), "denied the request: too large") {
		t.Errorf("a large Widget gave %v", err)
	}
}

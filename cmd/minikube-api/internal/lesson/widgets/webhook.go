package widgets

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/serving"
)

// Webhook converts the objects of one CRD.
type Webhook struct {
	CRD   string
	Delay time.Duration // before each answer
	Say   func(format string, values ...any)
}

// Run listens on loopback, names itself in the CRD, and answers until ctx ends. The CRD then goes on
// naming it, as it would a webhook that has crashed.
func (h Webhook) Run(ctx context.Context, cluster *rest.Config) error {
	authority := serving.NewAuthority()
	credentials, err := authority.Server()
	if err != nil {
		return err
	}
	certificate, err := credentials.Pair()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	url := "https://" + listener.Addr().String() + "/convert"
	if err := h.register(ctx, cluster, url, authority.PEM); err != nil {
		return fmt.Errorf("setting spec.conversion of the CRD: %w", err)
	}
	h.Say("converting %s at %s", h.CRD, url)
	return serving.Serve(ctx, listener, serving.TLS(certificate), h)
}

func (h Webhook) register(ctx context.Context, cluster *rest.Config, url string, caBundle []byte) error {
	client, err := dynamic.NewForConfig(cluster)
	if err != nil {
		return err
	}
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/spec/conversion", "value": apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: &url, CABundle: caBundle},
			ConversionReviewVersions: []string{"v1"},
		},
	}}})
	if err != nil {
		return err
	}
	crds := client.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	_, err = crds.Patch(ctx, h.CRD, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: "widget-webhook"})
	return err
}

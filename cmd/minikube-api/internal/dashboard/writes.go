package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// withAPI lends a client. The page's few writes go through the API like anybody's, so they need a quorum.
func (d *Dashboard) withAPI(use func(*rest.RESTClient) error) error {
	config := d.cluster.RESTConfig()
	config.UserAgent, config.NegotiatedSerializer = "dashboard", scheme.Codecs.WithoutConversion()
	api, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return err
	}
	defer utilnet.CloseIdleConnectionsFor(api.Client.Transport)
	return use(api)
}

type scaling struct {
	Namespace, Name string
	Replicas        int32
}

// scale takes a failure that may pass for no error, but for a reason to try again.
func (d *Dashboard) scale(ctx context.Context, to scaling) (again string, _ error) {
	var code int
	err := d.withAPI(func(api *rest.RESTClient) error {
		return api.Patch(types.MergePatchType).MaxRetries(0).
			AbsPath("/apis/apps/v1").Namespace(to.Namespace).Resource("deployments").Name(to.Name).SubResource("scale").
			Body(fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, to.Replicas)).Do(ctx).StatusCode(&code).Error()
	})
	if _, unreachable := errors.AsType[*url.Error](err); unreachable || code >= 500 || code == http.StatusTooManyRequests {
		return err.Error(), nil
	}
	return "", err
}

const (
	exampleDeployment = `
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: nginx, image: nginx}]}`
	exampleService = `
metadata: {name: web, labels: {app: web}}
spec: {selector: {app: web}, ports: [{port: 80}]}`
)

// example gives an empty cluster something to show. It only creates, so it replaces nothing of the user's.
func (d *Dashboard) example(ctx context.Context, _ struct{}) (struct{}, error) {
	return struct{}{}, d.withAPI(func(api *rest.RESTClient) error {
		create := func(path, manifest string) error {
			return api.Post().MaxRetries(0).AbsPath(path).SetHeader("Content-Type", runtime.ContentTypeYAML).Body([]byte(manifest)).Do(ctx).Error()
		}
		if err := create("/apis/apps/v1/namespaces/default/deployments", exampleDeployment); err != nil {
			return err
		}
		return create("/api/v1/namespaces/default/services", exampleService)
	})
}

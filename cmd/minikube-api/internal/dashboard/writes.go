package dashboard

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/sim"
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

// RunExample puts the example under requests, from the time that it answers them. A data directory may have it already.
func (d *Dashboard) RunExample(ctx context.Context) error {
	if _, err := d.example(ctx, struct{}{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	service := object{registryPrefix + "services/specs/default/web", "default", "web"}
	if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		return !slices.ContainsFunc(d.request(ctx, service), func(r sim.Reply) bool { return r.Error != "" }), nil
	}); err != nil {
		return fmt.Errorf("the application does not answer: %w", err)
	}
	_, err := d.sendRequests(ctx, &service)
	return err
}

package objects

import (
	"context"
	"path"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Scale is the subresource by which the replicas of any kind, custom ones included, are read and set.
type Scale struct {
	autoscalingv1.Scale
	client rest.Interface
	path   string
}

// GetScale reads the Scale of an object that is named as in a reference.
func GetScale(ctx context.Context, c *loop.Controller, apiVersion, kind string, key loop.Key) (*Scale, error) {
	root := path.Join("/apis", apiVersion)
	if !strings.Contains(apiVersion, "/") {
		root = "/api/v1"
	}
	client := c.Client().AutoscalingV1().RESTClient()
	var served metav1.APIResourceList
	if err := IgnoreGone(client.Get().AbsPath(root).Do(ctx).Into(&served)); err != nil {
		return nil, err
	}
	for _, resource := range served.APIResources {
		if resource.Kind == kind && !strings.Contains(resource.Name, "/") {
			s := &Scale{client: client, path: path.Join(root, "namespaces", key.Namespace, resource.Name, key.Name, "scale")}
			return s, client.Get().AbsPath(s.path).Do(ctx).Into(&s.Scale)
		}
	}
	return nil, &meta.NoKindMatchError{GroupKind: schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()}
}

// Set changes the replicas. It fails with a conflict if the object has changed since it was read.
func (s *Scale) Set(ctx context.Context, replicas int32) error {
	scale := s.Scale
	scale.Spec.Replicas = replicas
	return s.client.Put().AbsPath(s.path).Body(&scale).Do(ctx).Error()
}

package usage

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

var (
	nodeKind = kind("NodeMetrics", "nodes", false)
	podKind  = kind("PodMetrics", "pods", true)
)

func kind(name, resource string, namespaced bool) *kinds.Kind {
	return &kinds.Kind{
		GVK: v1beta1.SchemeGroupVersion.WithKind(name), ListKind: name + "List", Resource: resource, Namespaced: namespaced,
		Verbs: []string{"get", "list"},
	}
}

// Kinds returns what discovery should list. A nil Server has none.
func (s *Server) Kinds() []*kinds.Kind {
	if s == nil {
		return nil
	}
	return []*kinds.Kind{nodeKind, podKind}
}

// Serves reports whether a request is for this server.
func (s *Server) Serves(info *request.RequestInfo) bool {
	return info.Subresource == "" && slices.ContainsFunc(s.Kinds(), func(k *kinds.Kind) bool {
		return info.APIGroup == k.GVK.Group && info.APIVersion == k.GVK.Version && info.Resource == k.Resource
	})
}

// Answer returns the object or the list that a request asks for.
func (s *Server) Answer(ctx context.Context, info *request.RequestInfo, options *internalversion.ListOptions) (runtime.Object, error) {
	kind, measure, list := podKind, s.podMetrics, runtime.Object(&v1beta1.PodMetricsList{})
	if info.Resource == nodeKind.Resource {
		kind, measure, list = nodeKind, s.nodeMetrics, &v1beta1.NodeMetricsList{}
	}
	if !kind.Allows(info.Verb) {
		return nil, apierrors.NewMethodNotSupported(kind.GroupResource(), info.Verb)
	}
	var items []runtime.Object
	for _, obj := range measure(info.Namespace, clock.From(ctx).Stamp()) {
		if info.Verb == "get" && obj.GetName() == info.Name {
			obj.GetObjectKind().SetGroupVersionKind(kind.GVK)
			return obj, nil
		}
		if selected(obj, options) {
			items = append(items, obj)
		}
	}
	if info.Verb == "get" {
		return nil, apierrors.NewNotFound(kind.GroupResource(), info.Name)
	}
	list.GetObjectKind().SetGroupVersionKind(kind.GVK.GroupVersion().WithKind(kind.ListKind))
	return list, meta.SetList(list, items)
}

func selected(obj kinds.Object, options *internalversion.ListOptions) bool {
	byField := fields.Set{"metadata.name": obj.GetName(), "metadata.namespace": obj.GetNamespace()}
	return (options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(obj.GetLabels()))) &&
		(options.FieldSelector == nil || options.FieldSelector.Matches(byField))
}

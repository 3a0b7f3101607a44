package gc

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// servedKind is what discovery tells of a kind, which is enough to list and delete its objects.
type servedKind struct {
	kind       schema.GroupKind
	resource   schema.GroupVersionResource
	namespaced bool
}

// discoverKinds returns each kind that can be listed and deleted, in its preferred version. If one group
// cannot be read, the others are returned beside the error.
func discoverKinds(ctx context.Context, c *loop.Controller) (kinds []servedKind, err error) {
	lists, err := c.Client().ServerPreferredResourcesWithContext(ctx)
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch", "delete"}}, lists) {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		for _, r := range list.APIResources {
			kinds = append(kinds, servedKind{version.WithKind(r.Kind).GroupKind(), version.WithResource(r.Name), r.Namespaced})
		}
	}
	return kinds, err
}

package kinds

import "k8s.io/apimachinery/pkg/runtime/schema"

// Catalog is the kinds that a server offers at one moment. It never changes.
type Catalog struct {
	all        []*Kind
	byResource map[schema.GroupVersionResource]*Kind
}

// NewCatalog indexes the kinds. Of two for one resource and version, the first wins.
func NewCatalog(kinds []*Kind) *Catalog {
	c := &Catalog{byResource: make(map[schema.GroupVersionResource]*Kind, len(kinds))}
	for _, kind := range kinds {
		if c.byResource[kind.GVR()] == nil {
			c.byResource[kind.GVR()] = kind
			c.all = append(c.all, kind)
		}
	}
	return c
}

// All returns the kinds in the order given.
func (c *Catalog) All() []*Kind { return c.all }

// Find returns the kind of a resource, or nil.
func (c *Catalog) Find(resource schema.GroupVersionResource) *Kind { return c.byResource[resource] }

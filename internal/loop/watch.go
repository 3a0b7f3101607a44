package loop

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/cache"
)

// Object is any API object.
type Object interface {
	runtime.Object
	metav1.Object
}

// KeyOf returns an object's own key.
func KeyOf(obj metav1.Object) Key { return cache.MetaObjectToName(obj) }

// Self is the rule for [Watch] by which an object wakes its own key.
func Self[T Object](obj T) []Key { return []Key{KeyOf(obj)} }

// Owner is the rule for [Watch] by which an object wakes its controller, if that is of the given kind.
func Owner[T Object](kind string) func(T) []Key {
	return func(obj T) []Key {
		if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && owner.Kind == kind {
			return []Key{{Namespace: obj.GetNamespace(), Name: owner.Name}}
		}
		return nil
	}
}

// Watch gives a controller, during its setup, the cache of a built-in kind. Each change wakes the keys that
// the rule gives for the object as it was and as it is. With a nil rule the cache is only read.
// A rule runs on the informer's goroutine, so it may read caches but must not wait.
func Watch[T Object](c *Controller, rule func(T) []Key) Informer[T] {
	return WatchWhere(c, "", "", rule)
}

// WatchNamed is [Watch] for only the objects of one name, in all namespaces.
func WatchNamed[T Object](c *Controller, name string, rule func(T) []Key) Informer[T] {
	return WatchWhere(c, metav1.ObjectNameField, name, rule)
}

// WatchWhere is [Watch] for only the objects that a field selector finds.
func WatchWhere[T Object](c *Controller, field, value string, rule func(T) []Key) Informer[T] {
	resource, _ := meta.UnsafeGuessKindToResource(KindOf[T]())
	i := c.group.share(selection{resource, field, value}, example[T]())
	c.needs = append(c.needs, i)
	if rule != nil {
		i.subscribe(c, func(old, now Object) (keys []Key) {
			for _, obj := range []Object{old, now} {
				if obj != nil {
					keys = append(keys, rule(obj.(T))...)
				}
			}
			return keys
		})
	}
	return Informer[T]{i}
}

// WatchChanges is [Watch] with a rule that sees both sides: old is nil for a new object, and now for a deleted one.
func WatchChanges[T Object](c *Controller, rule func(old, now T) []Key) Informer[T] {
	i := Watch[T](c, nil)
	i.subscribe(c, typedRule(rule))
	return i
}

func typedRule[T Object](rule func(old, now T) []Key) func(old, now Object) []Key {
	return func(old, now Object) []Key {
		before, _ := old.(T)
		after, _ := now.(T)
		return rule(before, after)
	}
}

// WatchResource is [WatchChanges] for a resource that a reconciler has discovered, of which only the metadata
// may be read. It lasts until ctx ends. Nothing waits for it to fill, since a custom resource may never.
func WatchResource(ctx context.Context, c *Controller, resource schema.GroupVersionResource,
	rule func(old, now Object) []Key,
) Informer[Object] {
	all := selection{resource: resource}
	i := c.group.shared[all]
	if i == nil {
		i = newInformer(c.group, all, &metav1.PartialObjectMetadata{}, c.group.reader.metadataSource(resource))
		i.optional = true
		defer c.group.start(withOrigin(ctx, origin{}), i)
	}
	i.subscribe(c, rule)
	return Informer[Object]{i}
}

// KindOf returns the kind of a built-in type, such as *corev1.Pod.
func KindOf[T Object]() schema.GroupVersionKind {
	kinds, _, err := scheme.Scheme.ObjectKinds(example[T]())
	return must(kinds, err)[0]
}

func example[T Object]() Object { return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(Object) }

// selection is what one informer holds: a resource's objects with this value in a field, or all of them.
type selection struct {
	resource     schema.GroupVersionResource
	field, value string
}

func (s selection) fields() fields.Selector {
	if s.field == "" {
		return fields.Everything()
	}
	return fields.OneTermEqualSelector(s.field, s.value)
}

func (g *Group) share(s selection, example Object) *informer {
	if g.shared[s] == nil {
		g.shared[s] = g.newTypedInformer(s, example)
	}
	return g.shared[s]
}

func (g *Group) newTypedInformer(s selection, example Object) *informer {
	source := cache.NewListWatchFromClient(g.reader.rest(s.resource.GroupVersion()), s.resource.Resource, "", s.fields())
	return newInformer(g, s, example, source)
}

func (c *connection) metadataSource(resource schema.GroupVersionResource) *cache.ListWatch {
	client := c.metadata().Resource(resource)
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		WatchFuncWithContext: client.Watch,
	}
}

package objects

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// To try every selector on every object would take quadratic time. So an object is filed under each of its labels,
// and a selector under one label that it insists on. Those that may match then meet under one heading.

// Selector parses a selector. One that is absent or malformed matches nothing.
func Selector(written *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// Selected returns the search for the objects that a selector matches in a namespace, of those that pass a test.
// Controllers that give the test the same name share an index.
func Selected[T loop.Object](cache loop.Informer[T], name string, test func(T) bool) func(string, labels.Selector) []T {
	under := cache.SharedIndex(name, func(obj T) []string {
		if !test(obj) {
			return nil
		}
		return labelHeadings(obj)
	})
	return func(namespace string, selector labels.Selector) []T {
		return Where(under(selectorHeading(namespace, selector)), func(obj T) bool { return selector.Matches(labels.Set(obj.GetLabels())) })
	}
}

// SelectedPods is [Selected] for all Pods.
func SelectedPods(pods loop.Informer[*corev1.Pod]) func(string, labels.Selector) []*corev1.Pod {
	return Selected(pods, "labels", func(*corev1.Pod) bool { return true })
}

// Selecting returns the search for the objects whose selectors match another object.
func Selecting[T loop.Object](cache loop.Informer[T], selectorOf func(T) labels.Selector) func(metav1.Object) []T {
	under := cache.Index(func(obj T) []string { return []string{selectorHeading(obj.GetNamespace(), selectorOf(obj))} })
	return func(other metav1.Object) (found []T) {
		for _, heading := range labelHeadings(other) {
			found = append(found, Where(under(heading), func(obj T) bool { return selectorOf(obj).Matches(labels.Set(other.GetLabels())) })...)
		}
		return found
	}
}

// labelHeadings begin with the bare namespace, for the selectors that insist on no label.
func labelHeadings(obj metav1.Object) []string {
	headings := append(make([]string, 0, 1+len(obj.GetLabels())), obj.GetNamespace())
	for key, value := range obj.GetLabels() {
		headings = append(headings, obj.GetNamespace()+"/"+key+"="+value)
	}
	return headings
}

// selectorHeading takes the last label by name, since pod-template-hash narrows more than app does.
func selectorHeading(namespace string, selector labels.Selector) string {
	requirements, selects := selector.Requirements()
	if !selects {
		return "(nothing)"
	}
	heading := namespace
	for _, r := range requirements {
		if value, exact := selector.RequiresExactMatch(r.Key()); exact {
			heading = max(heading, namespace+"/"+r.Key()+"="+value)
		}
	}
	return heading
}

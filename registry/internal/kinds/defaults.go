package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fill gives a field its default if it is empty.
func fill[T comparable](field *T, value T) {
	var empty T
	if *field == empty {
		*field = value
	}
}

// fillNil gives an optional field its default if it is absent, and returns the field.
// Such a field is a pointer so that "replicas: 0" differs from saying nothing.
func fillNil[T any](field **T, value T) *T {
	if *field == nil {
		*field = new(value)
	}
	return *field
}

// orEmpty lets the fields of an optional struct be read whether or not it is there.
func orEmpty[T any](optional *T) *T {
	if optional == nil {
		return new(T)
	}
	return optional
}

// fillMissing copies the entries that a map lacks from another.
func fillMissing[M ~map[K]V, K comparable, V any](field *M, from M) {
	for key, value := range from {
		if *field == nil {
			*field = M{}
		}
		if _, found := (*field)[key]; !found {
			(*field)[key] = value
		}
	}
}

// roundUp drops precision beyond a thousandth, which is the finest that a resource is measured.
func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			if !quantity.RoundUp(resource.Milli) {
				list[name] = quantity
			}
		}
	}
}

// keepMetadata is for the kinds whose status cannot be written together with labels, annotations, finalizers or owners.
func keepMetadata[T Object](obj, old T) { metav1.ResetObjectMetaForStatus(obj, old) }

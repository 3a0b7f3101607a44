package kinds

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func configMapKind() *Kind {
	return Definition[*corev1.ConfigMap]{
		Version: corev1.SchemeGroupVersion, Resource: "configmaps", ShortNames: []string{"cm"},
		Validate: validateConfigMap,
		ValidateUpdate: func(at place, c, old *corev1.ConfigMap) {
			if ptr.Deref(old.Immutable, false) {
				at.child("immutable").sealed(c.Immutable, old.Immutable)
				at.child("data").sealed(c.Data, old.Data)
				at.child("binaryData").forbiddenIf(!reflect.DeepEqual(c.BinaryData, old.BinaryData), whenSealed) // Even {} is a change.
			}
		},
		Columns: []string{"Name", "Data", "Age"},
		Cells:   func(c *corev1.ConfigMap) []any { return []any{c.Name, len(c.Data) + len(c.BinaryData), age(c)} },
	}.Kind()
}

func validateConfigMap(at place, c *corev1.ConfigMap) {
	size := validateData(at.child("data"), c.Data) + validateData(at.child("binaryData"), c.BinaryData)
	if size > corev1.MaxSecretSize {
		at.child("").tooLong(corev1.MaxSecretSize)
	}
	for key := range c.BinaryData {
		if _, found := c.Data[key]; found {
			at.child("data").key(key).invalid(key, "is a key of binaryData too")
		}
	}
}

// validateData checks that each key could name a file, and returns the size of the values.
func validateData[V string | []byte](at place, data map[string]V) (size int) {
	for key, value := range data {
		at.key(key).is(key, dataKey)
		size += len(value)
	}
	return size
}

const whenSealed = "field is immutable when `immutable` is set"

// sealed checks a field of a ConfigMap or Secret that has been marked immutable.
func (p place) sealed(value, old any) {
	if !same(value, old) {
		p.forbidden(whenSealed)
	}
}

package kinds

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

func storageClassKind() *Kind {
	type class = storagev1.StorageClass
	return Definition[*class]{
		Version: storagev1.SchemeGroupVersion, Resource: "storageclasses", ShortNames: []string{"sc"}, ClusterWide: true, ReturnDeleted: true,
		Default: func(c *class) {
			fillNil(&c.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
			fillNil(&c.VolumeBindingMode, storagev1.VolumeBindingImmediate)
		},
		Validate: func(at place, c *class) {
			at.child("provisioner").needs(strings.ToLower(c.Provisioner), labelKey)
			validateParameters(at.child("parameters"), c.Parameters)
			validateTopologies(at.child("allowedTopologies"), c.AllowedTopologies)
			oneOf(at.child("reclaimPolicy"), cmp.Or(*c.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete), corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
			oneOf(at.child("volumeBindingMode"), *c.VolumeBindingMode, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
		},
		ValidateUpdate: func(at place, c, old *class) {
			at.child("provisioner").frozen(c.Provisioner, old.Provisioner)
			at.child("parameters").forbiddenIf(!reflect.DeepEqual(c.Parameters, old.Parameters), apivalidation.FieldImmutableErrorMsg) // Even {} is a change.
			at.child("reclaimPolicy").frozen(c.ReclaimPolicy, old.ReclaimPolicy)
			at.child("volumeBindingMode").immutable(c.VolumeBindingMode, old.VolumeBindingMode)
		},
		Columns: []string{"Name", "Provisioner", "ReclaimPolicy", "VolumeBindingMode", "AllowVolumeExpansion", "Age"},
		Cells: func(c *class) []any {
			name := c.Name
			if c.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
				name += " (default)"
			}
			return []any{name, c.Provisioner, *c.ReclaimPolicy, *c.VolumeBindingMode, ptr.Deref(c.AllowVolumeExpansion, false), age(c)}
		},
	}.Kind()
}

func volumeAttributesClassKind() *Kind {
	type class = storagev1.VolumeAttributesClass
	return Definition[*class]{
		Version: storagev1.SchemeGroupVersion, Resource: "volumeattributesclasses", ShortNames: []string{"vac"}, ClusterWide: true, ReturnDeleted: true,
		Validate: func(at place, c *class) {
			at.child("driverName").needs(strings.ToLower(c.DriverName), labelKey)
			if validateParameters(at.child("parameters"), c.Parameters); len(c.Parameters) == 0 {
				at.child("parameters").required("")
			}
		},
		ValidateUpdate: func(at place, c, old *class) {
			at.child("driverName").frozen(c.DriverName, old.DriverName)
			at.child("parameters").frozen(c.Parameters, old.Parameters)
		},
		Columns: []string{"Name", "DriverName", "Age"},
		Cells:   func(c *class) []any { return []any{c.Name, c.DriverName, age(c)} },
	}.Kind()
}

func validateParameters(at place, parameters map[string]string) {
	if len(parameters) > 512 {
		at.tooLong(512)
		return
	}
	if _, found := parameters[""]; found {
		at.invalid("", "may not have a blank key")
	}
	at.notHuge(parameters)
}

// notHuge bounds the size of what is passed to a driver unread.
func (p place) notHuge(entries map[string]string) {
	if apivalidation.ValidateAnnotationsSize(entries) != nil {
		p.tooLong(apivalidation.TotalAnnotationSizeLimitB)
	}
}

func validateTopologies(at place, terms []corev1.TopologySelectorTerm) {
	earlier := []map[string]sets.Set[string]{{}} // Kubernetes calls an empty term a duplicate.
	for at, term := range each(at, terms) {
		at, meaning := at.child("matchLabelExpressions"), map[string]sets.Set[string]{}
		for at, r := range each(at, term.MatchLabelExpressions) {
			at.check(r)
			at.child("key").warnOfNodeLabel(r.Key)
			if meaning[r.Key] != nil {
				at.child("key").duplicate(r.Key)
			}
			meaning[r.Key] = sets.New(r.Values...)
		}
		if slices.ContainsFunc(earlier, func(other map[string]sets.Set[string]) bool { return same(other, meaning) }) {
			at.duplicate("")
		}
		earlier = append(earlier, meaning)
	}
}

package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
)

func validateEnv(at place, env []corev1.EnvVar) {
	for at, variable := range each(at, env) {
		at.child("name").needs(variable.Name, validation.IsRelaxedEnvVarName)
		if variable.ValueFrom != nil {
			validateEnvSource(at.child("valueFrom"), variable)
		}
	}
}

func validateEnvSource(at place, variable *corev1.EnvVar) {
	from := variable.ValueFrom
	if len(chosen(from)) != 1 {
		at.invalid("", "needs exactly one of `fieldRef`, `resourceFieldRef`, `configMapKeyRef` and `secretKeyRef`")
	} else if variable.Value != "" {
		at.invalid("", "may not be specified when `value` is not empty")
	}
	if ref := from.FieldRef; ref != nil {
		validateFieldRef(at.child("fieldRef"), ref, "metadata.name", "metadata.namespace", "metadata.uid",
			"spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	}
	if ref := from.ResourceFieldRef; ref != nil {
		validateResourceRef(at.child("resourceFieldRef"), ref)
	}
	at.check(from)
}

// downwardFields are the fields that a Pod can be told about itself, in a variable or else in a file.
var downwardFields = []string{
	"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid",
	"spec.host", "spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName",
	"status.hostIP", "status.hostIPs", "status.phase", "status.podIP", "status.podIPs",
}

func validateFieldRef(at place, ref *corev1.ObjectFieldSelector, allowed ...string) {
	name, subscript, _ := strings.Cut(ref.FieldPath, "['")
	key, subscripted := strings.CutSuffix(subscript, "']")
	switch {
	case ref.FieldPath == "":
		at.child("fieldPath").required("")
	case ref.APIVersion != "v1":
		at.child("fieldPath").invalid(ref.FieldPath, "unsupported pod version: "+ref.APIVersion)
	case subscripted && name == "metadata.labels":
		at.is(key, labelKey)
	case subscripted && name == "metadata.annotations":
		at.is(strings.ToLower(key), labelKey)
	case ref.FieldPath == "spec.host" && slices.Contains(allowed, "spec.nodeName"): // its name of old
	case !slices.Contains(downwardFields, ref.FieldPath):
		at.child("fieldPath").invalid(ref.FieldPath, "field label not supported: "+ref.FieldPath)
	default:
		oneOf(at.child("fieldPath"), ref.FieldPath, allowed...)
	}
}

func validateResourceRef(at place, ref *corev1.ResourceFieldSelector) {
	measured := []string{"limits.cpu", "limits.ephemeral-storage", "limits.memory", "requests.cpu", "requests.ephemeral-storage", "requests.memory"}
	if !slices.Contains(measured, ref.Resource) && !strings.HasPrefix(ref.Resource, "limits.hugepages-") && !strings.HasPrefix(ref.Resource, "requests.hugepages-") {
		needsOneOf(at.child("resource"), ref.Resource, measured...)
		return
	}
	units := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if strings.HasSuffix(ref.Resource, ".cpu") {
		units = []string{"1m", "1"}
	}
	if divisor := ref.Divisor; !divisor.IsZero() && !slices.Contains(units, divisor.String()) {
		at.child("divisor").invalidf(divisor.String(), "must be one of %v", units)
	}
}

func validateEnvFrom(list place, sources []corev1.EnvFromSource) {
	sourceName := func(name string) []string { return apivalidation.NameIsDNSSubdomain(name, true) } // It may end in a dash.
	for at, source := range each(list, sources) {
		at.child("prefix").mayBe(source.Prefix, validation.IsRelaxedEnvVarName)
		if source.ConfigMapRef != nil {
			at.child("configMapRef", "name").needs(source.ConfigMapRef.Name, sourceName)
		}
		if source.SecretRef != nil {
			at.child("secretRef", "name").needs(source.SecretRef.Name, sourceName)
		}
		if len(chosen(source)) != 1 {
			list.invalid("", "each item needs exactly one of `configMapRef` and `secretRef`")
		}
	}
}

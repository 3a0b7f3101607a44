package kinds

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	registrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"
	"k8s.io/kube-aggregator/pkg/generated/openapi"
)

type apiService = registrationv1.APIService

// AutoManaged labels the APIServices that the server makes: "onstart" for a built-in group, "true" for a CRD's.
const AutoManaged = "kube-aggregator.kubernetes.io/automanaged"

// An APIService says who serves one version of one group: the API server itself, or a Service that it passes
// requests on to. Here it is only a record. Nothing is passed on, and the status says so.
func apiServiceKind() *Kind {
	return Definition[*apiService]{
		Version: registrationv1.SchemeGroupVersion, Resource: "apiservices", Folder: "apiregistration.k8s.io/apiservices",
		Categories: inExtensions, ClusterWide: true, NeedResourceVersion: true, PlainFinalizers: true,
		Default: registrationv1.SetObjectDefaults_APIService,
		Prepare: func(s, _ *apiService) {
			if s.Spec.Service == nil { // Of any other, package crd tells once it is stored.
				SetAvailability(s)
			}
		},
		Name:     func(name string, _ bool) []string { return content.IsPathSegmentName(name) },
		Validate: validateAPIService,
		Status: &Part[*apiService]{Validate: func(at place, s, _ *apiService) {
			for at, c := range each(at.child("status", "conditions"), s.Status.Conditions) {
				oneOf(at.child("status"), c.Status, registrationv1.ConditionTrue, registrationv1.ConditionFalse, registrationv1.ConditionUnknown)
			}
		}},
		Columns: []string{"Name", "Service", "Available", "Age"},
		Cells:   apiServiceCells,
		Schemas: openapi.GetOpenAPIDefinitions,
	}.Kind()
}

// SetAvailability gives an APIService its one condition, and reports whether that changed it.
func SetAvailability(s *apiService) bool {
	condition := helper.NewLocalAvailableAPIServiceCondition()
	if s.Spec.Service != nil {
		condition.Status, condition.Reason = registrationv1.ConditionFalse, "NotSimulated"
		condition.Message = "no process runs behind a simulated Service, so requests for this group are not passed on"
	}
	if old := helper.GetAPIServiceConditionByType(s, condition.Type); old != nil && old.Reason == condition.Reason {
		return false
	}
	s.Status.Conditions = []registrationv1.APIServiceCondition{condition}
	return true
}

func validateAPIService(at place, s *apiService) {
	for field, name := range map[string]string{"name": s.Name, "generateName": s.GenerateName} {
		if want := s.Spec.Version + "." + s.Spec.Group; name != "" && name != want {
			at.child("metadata", field).invalidf(name, "must be the version, a dot and the group: %q", want)
		}
	}
	at, spec := at.child("spec"), &s.Spec
	if spec.Group != "" || spec.Version != "v1" {
		at.child("group").needs(spec.Group, dnsSubdomain)
	}
	at.child("version").is(spec.Version, validation.IsDNS1035Label)
	between(at.child("groupPriorityMinimum"), &spec.GroupPriorityMinimum, 1, 20000)
	between(at.child("versionPriority"), &spec.VersionPriority, 1, 1000)
	if spec.Service == nil && len(spec.CABundle) > 0 {
		at.child("caBundle").invalid(fmt.Sprintf("%d bytes", len(spec.CABundle)), "needs a service")
	}
	if spec.InsecureSkipTLSVerify && (spec.Service == nil || len(spec.CABundle) > 0) {
		at.child("insecureSkipTLSVerify").invalid(true, "needs a service, and no caBundle")
	}
	if spec.Service != nil {
		at.child("service", "namespace").needs(spec.Service.Namespace)
		at.child("service", "name").needs(spec.Service.Name)
		between(at.child("service", "port"), spec.Service.Port, 1, 65535)
	}
}

func apiServiceCells(s *apiService) []any {
	service, available := "Local", string(registrationv1.ConditionUnknown)
	if s.Spec.Service != nil {
		service = s.Spec.Service.Namespace + "/" + s.Spec.Service.Name
	}
	if c := helper.GetAPIServiceConditionByType(s, registrationv1.Available); c != nil {
		if available = string(c.Status); c.Status != registrationv1.ConditionTrue && c.Reason != "" {
			available += " (" + c.Reason + ")"
		}
	}
	return []any{s.Name, service, available, age(s)}
}

// LocalAPIService returns the record of a version that this server serves itself.
func LocalAPIService(version schema.GroupVersion, managed string, groupPriority, versionPriority int32) *registrationv1.APIService {
	s := &apiService{
		ObjectMeta: metav1.ObjectMeta{Name: version.Version + "." + version.Group, Labels: map[string]string{AutoManaged: managed}},
		Spec: registrationv1.APIServiceSpec{
			Group: version.Group, Version: version.Version, GroupPriorityMinimum: groupPriority, VersionPriority: versionPriority,
		},
	}
	For[*apiService]().Codec.Default(s)
	SetAvailability(s)
	return s
}

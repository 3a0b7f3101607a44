package kinds

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// reviewKinds are questions in the form of objects: the answer to a create is the same object with
// its status filled in, and nothing is stored. Package access checks and answers them.
func reviewKinds() []*Kind {
	who, may := authenticationv1.SchemeGroupVersion, authorizationv1.SchemeGroupVersion
	return []*Kind{
		review[*authenticationv1.SelfSubjectReview](who, "selfsubjectreviews"),
		review[*authenticationv1.TokenReview](who, "tokenreviews"),
		Definition[*authorizationv1.LocalSubjectAccessReview]{Version: may, Resource: "localsubjectaccessreviews", Verbs: onlyCreate}.Kind(),
		review[*authorizationv1.SelfSubjectAccessReview](may, "selfsubjectaccessreviews"),
		review[*authorizationv1.SelfSubjectRulesReview](may, "selfsubjectrulesreviews"),
		review[*authorizationv1.SubjectAccessReview](may, "subjectaccessreviews"),
	}
}

func review[T Object](version schema.GroupVersion, resource string) *Kind {
	return Definition[T]{Version: version, Resource: resource, ClusterWide: true, Verbs: onlyCreate}.Kind()
}

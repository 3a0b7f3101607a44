package access

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// Bootstrap returns the roles, bindings, FlowSchemas and priority levels that every cluster starts with.
// They lack only a UID and a creation time.
func Bootstrap() []kinds.Object {
	return slices.Concat(rolesForPeople(), rolesForComponents(), rolesForControllers(), rolesForAddOns(), fairness())
}

func fairness() (objects []kinds.Object) {
	for _, config := range slices.Concat(bootstrap.MandatoryPriorityLevelConfigurations, bootstrap.SuggestedPriorityLevelConfigurations) {
		objects = append(objects, defaulted(config.DeepCopy()))
	}
	for _, schema := range slices.Concat(bootstrap.MandatoryFlowSchemas, bootstrap.SuggestedFlowSchemas) {
		schema = schema.DeepCopy()
		markDangling(schema, false)
		objects = append(objects, defaulted(schema))
	}
	for _, obj := range objects {
		obj.SetGeneration(1)
	}
	return objects
}

func defaulted[T kinds.Object](obj T) T {
	kinds.For[T]().Codec.Default(obj)
	return obj
}

// What follows is the notation of the default roles. Lists are words with spaces between them.

const (
	read  = "get list watch"
	write = "create delete deletecollection patch update"
)

// may is a rule about resources. The group whose name is empty is written core.
func may(verbs, groups, resources string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		Verbs:     slices.Sorted(strings.FieldsSeq(verbs)),
		APIGroups: strings.Split(strings.Replace(groups, "core", "", 1), " "),
		Resources: strings.Fields(resources),
	}
}

func mayGet(paths string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: strings.Fields(paths)}
}

func everything() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{may("*", "*", "*"), {Verbs: []string{"*"}, NonResourceURLs: []string{"*"}}}
}

func subjects(kind string, names ...string) (subjects []rbacv1.Subject) {
	for _, name := range names {
		subject := rbacv1.Subject{Kind: kind, Name: name}
		if kind == rbacv1.ServiceAccountKind {
			subject.Namespace = metav1.NamespaceSystem
		}
		subjects = append(subjects, subject)
	}
	return subjects
}

func defaultMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: namespace, Name: name,
		Labels:      map[string]string{"kubernetes.io/bootstrapping": "rbac-defaults"},
		Annotations: map[string]string{rbacv1.AutoUpdateAnnotationKey: "true"},
	}
}

func clusterRole(name string, rules ...rbacv1.PolicyRule) *rbacv1.ClusterRole {
	return defaulted(&rbacv1.ClusterRole{ObjectMeta: defaultMeta("", name), Rules: rules})
}

// given returns a ClusterRole, and a binding of the same name that gives it to the subjects.
func given(name string, to []rbacv1.Subject, rules ...rbacv1.PolicyRule) []kinds.Object {
	return []kinds.Object{clusterRole(name, rules...), defaulted(&rbacv1.ClusterRoleBinding{
		ObjectMeta: defaultMeta("", name), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}, Subjects: to,
	})}
}

// givenInSystem is given for a Role in kube-system.
func givenInSystem(name string, to []rbacv1.Subject, rules ...rbacv1.PolicyRule) []kinds.Object {
	return []kinds.Object{
		defaulted(&rbacv1.Role{ObjectMeta: defaultMeta(metav1.NamespaceSystem, name), Rules: rules}),
		defaulted(&rbacv1.RoleBinding{
			ObjectMeta: defaultMeta(metav1.NamespaceSystem, name), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}, Subjects: to,
		}),
	}
}

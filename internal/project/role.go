package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/manifest"
)

// LoadRole applies only what grants rights, and returns the service account that has them.
func LoadRole(ctx context.Context, admin *rest.Config, paths ...string) (account types.NamespacedName, err error) {
	documents, err := read(paths)
	if err != nil {
		return account, err
	}
	documents = ofKinds(documents, "Namespace", "ServiceAccount", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")
	if len(ofKinds(documents, "RoleBinding", "ClusterRoleBinding")) == 0 {
		account = types.NamespacedName{Namespace: metav1.NamespaceDefault, Name: "operator"}
		documents, err = withBindings(documents, account)
	} else {
		account, err = boundAccount(documents)
	}
	if err != nil {
		return account, fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
	}
	// Kubebuilder names no namespace for the role of leader election. Once deployed, it is beside the account.
	for _, d := range ofKinds(documents, "ServiceAccount", "Role", "RoleBinding") {
		d.Object.SetNamespace(cmp.Or(d.Object.GetNamespace(), account.Namespace))
		documents = withNamespace(documents, d.Object.GetNamespace())
	}
	return account, apply(ctx, admin, withNamespace(documents, account.Namespace))
}

func ofKinds(documents []manifest.Document, kinds ...string) []manifest.Document {
	return slices.DeleteFunc(slices.Clone(documents), func(d manifest.Document) bool { return !slices.Contains(kinds, d.Object.GetKind()) })
}

// withBindings gives an account every role, for the role.yaml that controller-gen writes.
func withBindings(documents []manifest.Document, account types.NamespacedName) ([]manifest.Document, error) {
	roles := ofKinds(documents, "Role", "ClusterRole")
	if len(roles) == 0 {
		return nil, errors.New("there is no Role or ClusterRole")
	}
	for _, role := range roles {
		kind, name := role.Object.GetKind(), role.Object.GetName()
		// The two kinds of binding have the same fields.
		binding, err := manifest.From("the binding for "+role.Place, &rbacv1.RoleBinding{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind + "Binding"},
			ObjectMeta: metav1.ObjectMeta{Namespace: role.Object.GetNamespace(), Name: name},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
		})
		if err != nil {
			return nil, err
		}
		documents = append(documents, binding...)
	}
	return documents, nil
}

// boundAccount prefers an account that the documents define, since they may also let Prometheus read their metrics.
func boundAccount(documents []manifest.Document) (none types.NamespacedName, err error) {
	var bound []types.NamespacedName
	for _, d := range ofKinds(documents, "RoleBinding", "ClusterRoleBinding") {
		var binding rbacv1.RoleBinding
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object.Object, &binding); err != nil {
			return none, fmt.Errorf("%s: %w", d.Place, err)
		}
		for _, subject := range binding.Subjects {
			account := types.NamespacedName{Namespace: cmp.Or(subject.Namespace, binding.Namespace, metav1.NamespaceDefault), Name: subject.Name}
			if subject.Kind == rbacv1.ServiceAccountKind && !slices.Contains(bound, account) {
				bound = append(bound, account)
			}
		}
	}
	defined := slices.DeleteFunc(slices.Clone(bound), func(account types.NamespacedName) bool {
		return !slices.ContainsFunc(ofKinds(documents, "ServiceAccount"), func(d manifest.Document) bool { return d.Object.GetName() == account.Name })
	})
	switch {
	case len(defined) == 1:
		return defined[0], nil
	case len(bound) == 1:
		return bound[0], nil
	case len(bound) == 0:
		return none, errors.New("no binding names a service account")
	}
	return none, fmt.Errorf("the bindings name several service accounts, %v: name only the files of the operator's", bound)
}

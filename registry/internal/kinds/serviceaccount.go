package kinds

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
)

func serviceAccountKind() *Kind {
	return Definition[*corev1.ServiceAccount]{
		Version: corev1.SchemeGroupVersion, Resource: "serviceaccounts", ShortNames: []string{"sa"}, ReturnDeleted: true,
		Prepare: func(account, _ *corev1.ServiceAccount) {
			// Only the name counts: an account cannot reach into another namespace.
			for i, secret := range account.Secrets {
				account.Secrets[i] = corev1.ObjectReference{Name: secret.Name}
			}
		},
		Validate: func(at place, account *corev1.ServiceAccount) {
			const key = "kubernetes.io/enforce-mountable-secrets"
			if _, found := account.Annotations[key]; found {
				at.child("metadata", "annotations").key(key).warn("is deprecated: keep secrets apart by namespace instead")
			}
		},
		Actions: map[string]*Kind{"token": tokenRequestKind()},
		Columns: []string{"Name", "Secrets", "Age"},
		Cells:   func(a *corev1.ServiceAccount) []any { return []any{a.Name, len(a.Secrets), age(a)} },
	}.Kind()
}

func tokenRequestKind() *Kind {
	return Definition[*authenticationv1.TokenRequest]{
		Version: authenticationv1.SchemeGroupVersion, Resource: "token", Verbs: onlyCreate,
		Default: func(r *authenticationv1.TokenRequest) { fillNil(&r.Spec.ExpirationSeconds, 3600) },
		Validate: func(at place, r *authenticationv1.TokenRequest) {
			at.child("spec", "expirationSeconds").tokenLifetime(r.Spec.ExpirationSeconds)
		},
	}.Kind()
}

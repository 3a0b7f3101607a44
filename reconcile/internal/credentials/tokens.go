package credentials

import (
	"context"
	"crypto"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/tokens"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Tokens fills each Secret of the type kubernetes.io/service-account-token, and deletes it when its account is gone.
// Without a key it does nothing.
func Tokens(key crypto.Signer, rootCA []byte) func(*loop.Controller) loop.Reconciler {
	return func(c *loop.Controller) loop.Reconciler {
		secrets := loop.WatchWhere(c, "type", string(corev1.SecretTypeServiceAccountToken), loop.Self[*corev1.Secret])
		loop.Watch(c, func(account *corev1.ServiceAccount) []loop.Key { return objects.Keys(secrets.In(account.Namespace)) })
		return func(ctx context.Context, name loop.Key) error {
			secret, found := secrets.Get(name)
			if !found || key == nil {
				return nil
			}
			client := c.Client().CoreV1()
			// Only the server may say that the account is missing: it is often made just before its Secret.
			account, err := client.ServiceAccounts(name.Namespace).Get(ctx, secret.Annotations[corev1.ServiceAccountNameKey], metav1.GetOptions{})
			switch uid := secret.Annotations[corev1.ServiceAccountUIDKey]; {
			case apierrors.IsNotFound(err), err == nil && uid != "" && uid != string(account.UID):
				return objects.Delete(ctx, secrets, client.Secrets(name.Namespace).Delete, secret)
			case err != nil:
				return err
			}
			next, err := filled(secret, account, key, rootCA)
			if err == nil && !equality.Semantic.DeepEqual(next.Data, secret.Data) {
				_, err = objects.Update(ctx, secrets, client.Secrets(name.Namespace).Update, next)
			}
			return objects.IgnoreGone(err)
		}
	}
}

// filled keeps a token that is there, since to replace it would revoke it.
func filled(secret *corev1.Secret, account *corev1.ServiceAccount, key crypto.Signer, rootCA []byte) (*corev1.Secret, error) {
	next := secret.DeepCopy()
	next.Annotations[corev1.ServiceAccountUIDKey] = string(account.UID)
	next.Data = map[string][]byte{corev1.ServiceAccountNamespaceKey: []byte(secret.Namespace)}
	maps.Copy(next.Data, secret.Data)
	if len(rootCA) > 0 {
		next.Data[corev1.ServiceAccountRootCAKey] = rootCA
	}
	if len(next.Data[corev1.ServiceAccountTokenKey]) > 0 {
		return next, nil
	}
	token, err := tokens.ForSecret(key, account, secret.Name)
	next.Data[corev1.ServiceAccountTokenKey] = []byte(token)
	return next, err
}

package access

import (
	"context"
	"crypto/subtle"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/internal/tokens"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
)

// identifyBySecret checks the older sort of token. It never expires, and holds for as long as it stands in its Secret.
func (a *accounts) identifyBySecret(ctx context.Context, token string, c *tokens.SecretClaims) (user.Info, error) {
	secret, err := decoded.NewSet[*corev1.Secret](a.store).Find(ctx, c.Namespace, c.Secret)
	if err != nil || secret.DeletionTimestamp != nil || subtle.ConstantTimeCompare(secret.Data[corev1.ServiceAccountTokenKey], []byte(token)) != 1 {
		return nil, errInvalidated
	}
	account, err := decoded.NewSet[*corev1.ServiceAccount](a.store).Find(ctx, c.Namespace, c.Account)
	if err != nil || account.DeletionTimestamp != nil || account.UID != c.AccountUID {
		return nil, errInvalidated
	}
	return authenticated(serviceaccount.UserInfo(c.Namespace, c.Account, string(c.AccountUID))), nil
}

package access

import (
	"context"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/tokens"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// IssueToken signs a token for the account, and fills in the request with it.
func (g *Guard) IssueToken(ctx context.Context, account *corev1.ServiceAccount, r *authenticationv1.TokenRequest) error {
	a := g.accounts
	if r.UID != "" && r.UID != account.UID {
		return apierrors.NewConflict(authenticationv1.SchemeGroupVersion.WithResource("TokenRequest").GroupResource(), account.Name, fmt.Errorf(
			"the UID in the token request (%s) does not match the UID of the service account (%s)", r.UID, account.UID))
	}
	if len(r.Spec.Audiences) == 0 {
		r.Spec.Audiences = []string{a.issuer}
	}
	now := time.Now()
	expiry := now.Add(time.Duration(ptr.Deref(r.Spec.ExpirationSeconds, 3600)) * time.Second)
	c := &claims{RegisteredClaims: jwt.RegisteredClaims{
		ID: string(uuid.NewUUID()), Issuer: a.issuer, Audience: r.Spec.Audiences,
		Subject:  serviceaccount.MakeUsername(account.Namespace, account.Name),
		IssuedAt: jwt.NewNumericDate(now), NotBefore: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expiry),
	}}
	c.Kubernetes.Namespace, c.Kubernetes.Account = account.Namespace, reference{account.Name, account.UID}
	if r.Spec.BoundObjectRef != nil {
		if err := a.bind(ctx, c, r.Spec.BoundObjectRef); err != nil {
			return err
		}
	}
	token, err := tokens.Sign(a.key, c)
	if err != nil {
		return apierrors.NewInternalError(err)
	}
	r.UID, r.CreationTimestamp = account.UID, metav1.NewTime(now)
	r.DeletionTimestamp, r.DeletionGracePeriodSeconds = nil, nil
	r.Status = authenticationv1.TokenRequestStatus{Token: token, ExpirationTimestamp: metav1.NewTime(expiry)}
	return nil
}

// bind makes the token end with the life of one more object.
func (a *accounts) bind(ctx context.Context, c *claims, to *authenticationv1.BoundObjectReference) (err error) {
	k := &c.Kubernetes
	switch gvk := schema.FromAPIVersionAndKind(to.APIVersion, to.Kind); gvk.GroupKind().String() {
	case "Secret":
		_, k.Secret, err = bound[*corev1.Secret](ctx, a.store, k.Namespace, to)
	case "Node":
		_, k.Node, err = bound[*corev1.Node](ctx, a.store, "", to)
	case "Pod":
		err = a.bindPod(ctx, c, to)
	default:
		err = apierrors.NewBadRequest(fmt.Sprintf("cannot bind token to object of type %s", gvk))
	}
	return err
}

func (a *accounts) bindPod(ctx context.Context, c *claims, to *authenticationv1.BoundObjectReference) error {
	k := &c.Kubernetes
	pod, ref, err := bound[*corev1.Pod](ctx, a.store, k.Namespace, to)
	if err != nil {
		return err
	}
	if pod.Spec.ServiceAccountName != k.Account.Name {
		return apierrors.NewBadRequest(fmt.Sprintf(
			"cannot bind token for serviceaccount %q to pod running with different serviceaccount name.", k.Account.Name))
	}
	k.Pod = ref
	if pod.Spec.NodeName != "" {
		k.Node = &reference{Name: pod.Spec.NodeName}
		if node, found := decoded.NewSet[*corev1.Node](a.store).Get("", pod.Spec.NodeName); found {
			k.Node.UID = node.UID
		}
	}
	return nil
}

func bound[T kinds.Object](ctx context.Context, st *store.Store, namespace string,
	to *authenticationv1.BoundObjectReference) (T, *reference, error) {
	if to.Name == "" {
		var none T
		return none, nil, apierrors.NewBadRequest("spec.boundObjectRef needs a name")
	}
	obj, err := decoded.NewSet[T](st).Find(ctx, namespace, to.Name)
	if err != nil {
		return obj, nil, err
	}
	if to.UID != "" && to.UID != obj.GetUID() {
		return obj, nil, apierrors.NewConflict(schema.GroupResource{Resource: to.Kind}, to.Name, fmt.Errorf(
			"the UID in the bound object reference (%s) does not match the UID in record. "+
				"The object might have been deleted and then recreated", to.UID))
	}
	return obj, &reference{to.Name, obj.GetUID()}, nil
}

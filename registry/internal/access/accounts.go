package access

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/utils/lru"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/tokens"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

const (
	defaultIssuer = "https://kubernetes.default.svc"
	// leeway is how long a token outlives its expiry, or the start of its Pod's deletion, since clocks differ.
	leeway = time.Minute
)

var errInvalidated = errors.New("service account token has been invalidated")

// accounts knows service accounts by their tokens. A token is a signed JWT and is stored nowhere. It
// names objects by UID and holds only while they exist, so deleting the account revokes it.
type accounts struct {
	store     *store.Store
	key       crypto.Signer
	issuer    string
	audiences []string   // what this server answers to
	verified  *lru.Cache // from token to *claims
}

type claims struct {
	jwt.RegisteredClaims
	tokens.SecretClaims // if it is kept in a Secret; then it has none of the rest
	Kubernetes          struct {
		Namespace string     `json:"namespace"`
		Node      *reference `json:"node,omitempty"`
		Pod       *reference `json:"pod,omitempty"`
		Secret    *reference `json:"secret,omitempty"`
		Account   reference  `json:"serviceaccount"`
	} `json:"kubernetes.io"`
}

type reference struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid,omitempty"`
}

func newAccounts(st *store.Store, key crypto.Signer, issuer string) *accounts {
	return &accounts{store: st, key: key, issuer: issuer, audiences: []string{issuer}, verified: lru.New(rememberedCredentials)}
}

// identify also returns those of the wanted audiences that the token is meant for.
func (a *accounts) identify(ctx context.Context, token string, wanted []string) (user.Info, []string, error) {
	c, err := a.verify(token)
	if err != nil {
		return nil, nil, errInvalidToken
	}
	if c.Issuer == tokens.SecretIssuer {
		if !slices.Contains(wanted, a.issuer) {
			return nil, nil, errInvalidToken
		}
		who, err := a.identifyBySecret(ctx, token, &c.SecretClaims)
		return who, a.audiences, err
	}
	audiences := slices.DeleteFunc(slices.Clone(wanted), func(one string) bool { return !slices.Contains(c.Audience, one) })
	switch {
	case len(audiences) == 0:
		err = fmt.Errorf("token audiences %q is invalid for the target audiences %q", []string(c.Audience), wanted)
	case time.Since(c.ExpiresAt.Time) > leeway:
		err = errors.New("service account token has expired")
	default:
		err = a.checkObjects(ctx, c)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("[%w, %w]", errInvalidToken, err)
	}
	return c.user(), audiences, nil
}

// verify checks what cannot change about a token, and so need be checked only once.
func (a *accounts) verify(token string) (*claims, error) {
	if known, found := a.verified.Get(token); found {
		return known.(*claims), nil
	}
	method, err := tokens.Method(a.key)
	if err != nil {
		return nil, err
	}
	c := &claims{}
	publicKey := func(*jwt.Token) (any, error) { return a.key.Public(), nil }
	if _, err := jwt.ParseWithClaims(token, c, publicKey,
		jwt.WithValidMethods([]string{method.Alg()}), jwt.WithoutClaimsValidation()); err != nil {
		return nil, err
	}
	if c.Issuer != tokens.SecretIssuer && (c.Issuer != a.issuer || c.ExpiresAt == nil) {
		return nil, errInvalidToken
	}
	a.verified.Add(token, c)
	return c, nil
}

// checkObjects makes sure that the account, and whatever the token is bound to, are still the same objects.
func (a *accounts) checkObjects(ctx context.Context, c *claims) error {
	k := &c.Kubernetes
	err := stillThere[*corev1.ServiceAccount](ctx, a.store, k.Namespace, &k.Account)
	switch {
	case err != nil:
		return err
	case k.Pod != nil: // Its node is named too, but only for information.
		return stillThere[*corev1.Pod](ctx, a.store, k.Namespace, k.Pod)
	case k.Secret != nil:
		return stillThere[*corev1.Secret](ctx, a.store, k.Namespace, k.Secret)
	case k.Node != nil:
		return stillThere[*corev1.Node](ctx, a.store, "", k.Node)
	}
	return nil
}

func stillThere[T kinds.Object](ctx context.Context, st *store.Store, namespace string, ref *reference) error {
	obj, err := decoded.NewSet[T](st).Find(ctx, namespace, ref.Name)
	if apierrors.IsNotFound(err) {
		return errInvalidated
	} else if err != nil {
		return err
	}
	if deleted := obj.GetDeletionTimestamp(); obj.GetUID() != ref.UID || deleted != nil && clock.From(ctx).Since(deleted.Time) > leeway {
		return errInvalidated
	}
	return nil
}

func (c *claims) user() user.Info {
	k := &c.Kubernetes
	info := serviceaccount.ServiceAccountInfo{
		Namespace: k.Namespace, Name: k.Account.Name, UID: string(k.Account.UID), CredentialID: "JTI=" + c.ID,
	}
	if k.Pod != nil {
		info.PodName, info.PodUID = k.Pod.Name, string(k.Pod.UID)
	}
	if k.Node != nil {
		info.NodeName, info.NodeUID = k.Node.Name, string(k.Node.UID)
	}
	return authenticated(info.UserInfo())
}

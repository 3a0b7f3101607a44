// Package tokens signs the tokens of service accounts, which are JSON Web Tokens.
//
// Two parts hold the key. The API server signs a token that is asked for, which expires and is stored nowhere. A
// controller signs the older sort, which never expires and is kept in a Secret. The API server checks both.
//
// Its counterpart in Kubernetes is pkg/serviceaccount. Rotating keys and external signers are left out.
package tokens

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"

	"github.com/golang-jwt/jwt/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
)

// SecretIssuer is the issuer of every token that is kept in a Secret.
const SecretIssuer = "kubernetes/serviceaccount"

// SecretClaims are what such a token says, besides its issuer and subject.
type SecretClaims struct {
	Namespace  string    `json:"kubernetes.io/serviceaccount/namespace,omitempty"`
	Secret     string    `json:"kubernetes.io/serviceaccount/secret.name,omitempty"`
	Account    string    `json:"kubernetes.io/serviceaccount/service-account.name,omitempty"`
	AccountUID types.UID `json:"kubernetes.io/serviceaccount/service-account.uid,omitempty"`
}

// ForSecret returns the token to keep in the Secret of that name.
func ForSecret(key crypto.Signer, account *corev1.ServiceAccount, secret string) (string, error) {
	return Sign(key, struct {
		jwt.RegisteredClaims
		SecretClaims
	}{
		jwt.RegisteredClaims{Issuer: SecretIssuer, Subject: serviceaccount.MakeUsername(account.Namespace, account.Name)},
		SecretClaims{account.Namespace, secret, account.Name, account.UID},
	})
}

// Sign returns a token whose header names the key.
func Sign(key crypto.Signer, claims jwt.Claims) (string, error) {
	method, err := Method(key)
	if err != nil {
		return "", err
	}
	token := jwt.NewWithClaims(method, claims)
	token.Header = map[string]any{"alg": method.Alg(), "kid": KeyID(key)}
	return token.SignedString(key)
}

// Method returns the algorithm that goes with a key.
func Method(key crypto.Signer) (jwt.SigningMethod, error) {
	switch key := key.(type) {
	case *rsa.PrivateKey:
		return jwt.SigningMethodRS256, nil
	case *ecdsa.PrivateKey:
		for _, method := range []*jwt.SigningMethodECDSA{jwt.SigningMethodES256, jwt.SigningMethodES384, jwt.SigningMethodES512} {
			if method.CurveBits == key.Params().BitSize {
				return method, nil
			}
		}
	}
	return nil, errors.New("there is no RSA or ECDSA key to sign service account tokens with")
}

// KeyID names a key that has a Method, by a hash of its public half.
func KeyID(key crypto.Signer) string {
	public, _ := x509.MarshalPKIXPublicKey(key.Public()) // It knows every such key.
	hash := sha256.Sum256(public)
	return base64.RawURLEncoding.EncodeToString(hash[:])
}

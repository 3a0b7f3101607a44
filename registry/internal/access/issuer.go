package access

import (
	"encoding/json"
	"net/http"

	"github.com/go-jose/go-jose/v4"

	"github.com/minikubeapi/minikube-api/internal/tokens"
)

// The two paths of OpenID Connect discovery. With them a cloud or a vault can check our tokens without asking us.
const (
	IssuerPath = "/.well-known/openid-configuration"
	KeysPath   = "/openid/v1/jwks"
)

// ServeIssuer says who signs the tokens of service accounts, and where the key is.
func (g *Guard) ServeIssuer(w http.ResponseWriter, r *http.Request) {
	g.publish(w, r, "application/json", func(key jose.JSONWebKey) any {
		return map[string]any{
			"issuer": g.accounts.issuer, "jwks_uri": "https://" + r.Host + KeysPath,
			"response_types_supported": []string{"id_token"}, "subject_types_supported": []string{"public"},
			"id_token_signing_alg_values_supported": []string{key.Algorithm},
		}
	})
}

// ServeKeys sends the public half of that key.
func (g *Guard) ServeKeys(w http.ResponseWriter, r *http.Request) {
	g.publish(w, r, "application/jwk-set+json", func(key jose.JSONWebKey) any { return jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key}} })
}

func (g *Guard) publish(w http.ResponseWriter, r *http.Request, mediaType string, document func(jose.JSONWebKey) any) {
	key := g.accounts.key
	method, err := tokens.Method(key)
	if err != nil {
		http.NotFound(w, r) // This server issues no tokens.
		return
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "public, max-age=3600")
	public := jose.JSONWebKey{Key: key.Public(), KeyID: tokens.KeyID(key), Algorithm: method.Alg(), Use: "sig"}
	_ = json.NewEncoder(w).Encode(document(public)) // A client that has gone cannot be told.
}

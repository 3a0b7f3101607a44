package access

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/websocket"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

// rememberedCredentials is how many certificates, and how many tokens, are kept once their signature is checked.
const rememberedCredentials = 4096

var (
	anonymous       = &user.DefaultInfo{Name: user.Anonymous, Groups: []string{user.AllUnauthenticated}}
	errInvalidToken = errors.New("invalid bearer token")
)

// Authenticate puts the request's user in its context. No credentials make a user too, system:anonymous;
// wrong ones are a 401, which does not say what was wrong with them.
func (g *Guard) Authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := g.identify(r)
		if err != nil {
			respond.Error(w, r, apierrors.NewUnauthorized("Unauthorized"))
			return
		}
		if who, err = g.impersonate(who, r.Header); err != nil {
			respond.Error(w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(request.WithUser(r.Context(), who)))
	})
}

// identify tries the certificate, then the token.
func (g *Guard) identify(r *http.Request) (user.Info, error) {
	who, err := g.certificates.identify(r.TLS)
	if who != nil {
		return who, nil
	}
	if token := bearerToken(r); token != "" {
		who, _, err := g.identifyToken(r.Context(), token, nil)
		return who, err
	}
	return anonymous, err
}

func bearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	for _, protocol := range websocket.Subprotocols(r) {
		if encoded, found := strings.CutPrefix(protocol, respond.TokenProtocol); found && respond.WantsSocket(r) {
			token, _ := base64.RawURLEncoding.DecodeString(encoded)
			return cmp.Or(string(token), encoded) // What cannot be decoded is a wrong token, and not a missing one.
		}
	}
	return ""
}

// identifyToken also returns those of the audiences that the token is meant for. None stands for this server.
func (g *Guard) identifyToken(ctx context.Context, token string, audiences []string) (user.Info, []string, error) {
	if len(audiences) == 0 {
		audiences = g.accounts.audiences
	}
	if who, found := g.tokens[token]; found && slices.Contains(audiences, g.accounts.issuer) {
		return who, g.accounts.audiences, nil
	}
	return g.accounts.identify(ctx, token, audiences)
}

// authenticated returns the user with the group that everybody has whose identity is known.
func authenticated(who user.Info) user.Info {
	groups := who.GetGroups()
	if who.GetName() == user.Anonymous {
		groups = including(groups, user.AllUnauthenticated)
	} else if !slices.Contains(groups, user.AllUnauthenticated) {
		groups = including(groups, user.AllAuthenticated)
	}
	return &user.DefaultInfo{Name: who.GetName(), UID: who.GetUID(), Groups: groups, Extra: who.GetExtra()}
}

func including(groups []string, group string) []string {
	if slices.Contains(groups, group) {
		return groups
	}
	return append(slices.Clip(groups), group)
}

// userOf returns the user that Authenticate found.
func userOf(ctx context.Context) user.Info {
	if who, found := request.UserFrom(ctx); found {
		return who
	}
	return anonymous
}

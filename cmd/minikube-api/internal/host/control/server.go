package control

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/serving"
)

const (
	actionPrefix = "/control/"
	maxArgument  = 1 << 20
)

// Server answers the actions of one cluster.
type Server struct {
	listener net.Listener
	token    string
	routes   *http.ServeMux
}

// Listen takes a free loopback port, which Run serves and then releases.
func Listen() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, token: rand.Text(), routes: http.NewServeMux()}
	s.routes.HandleFunc("POST "+actionPrefix+Version+"/{action...}", serveUnknown)
	return s, nil
}

// Run serves until ctx ends.
func (s *Server) Run(ctx context.Context) error {
	return serving.Serve(ctx, s.listener, nil, http.HandlerFunc(s.serveOwnOrigin))
}

// Client returns what it takes to call this server.
func (s *Server) Client() Client {
	return Client{URL: "http://" + s.listener.Addr().String(), Token: s.token}
}

// PageURL is the root of this server for a browser, whose links carry no header. The token is in the path, so
// that a page's relative links keep it. A cookie would also go to every other server on this host.
func (s *Server) PageURL() string { return s.Client().URL + "/" + s.token + "/" }

// VersionedURL is what other programs put before the name of an action.
func (s *Server) VersionedURL() string { return s.Client().URL + actionPrefix + Version + "/" }

// Handle offers an action. One that takes or returns nothing uses struct{}.
func Handle[In, Out any](s *Server, action string, do func(context.Context, In) (Out, error)) {
	serve := func(decode func([]byte, any) error) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			var in In
			argument, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxArgument))
			if err == nil && len(bytes.TrimSpace(argument)) > 0 {
				err = decode(argument, &in)
			}
			if err != nil {
				http.Error(w, fmt.Sprintf("the argument of %s: %v", action, err), http.StatusBadRequest)
				return
			}
			out, err := do(r.Context(), in)
			if err != nil {
				http.Error(w, err.Error(), http.StatusUnprocessableEntity)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(out)
		}
	}
	s.Mount("POST "+actionPrefix+action, serve(json.Unmarshal))
	if slices.Contains(Versioned, action) {
		s.Mount("POST "+actionPrefix+Version+"/"+action, serve(decodeStrictly))
	}
}

func serveUnknown(w http.ResponseWriter, r *http.Request) {
	http.Error(w, fmt.Sprintf("this version of minikube-api has no action %q", r.PathValue("action")), http.StatusNotFound)
}

// Mount serves what is not an action, such as a stream or a page, behind the same checks. The pattern is
// an http.ServeMux's.
func (s *Server) Mount(pattern string, handler http.Handler) { s.routes.Handle(pattern, handler) }

// serveOwnOrigin refuses what a hostile page could make a browser send: a request from another origin, or
// one for another host name that its owner has pointed at loopback.
func (s *Server) serveOwnOrigin(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	origin := r.Header.Get("Origin")
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port:
		http.Error(w, "this server answers only to its loopback address", http.StatusForbidden)
	case origin != "" && origin != "http://"+r.Host:
		http.Error(w, "this server answers only to its own pages", http.StatusForbidden)
	case s.isToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		s.routes.ServeHTTP(w, r)
	case !s.isToken(first):
		http.Error(w, "the token is missing or wrong", http.StatusUnauthorized)
	case r.URL.Path == "/"+first:
		http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
	default:
		http.StripPrefix("/"+first, s.routes).ServeHTTP(w, r)
	}
}

func (s *Server) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.token)) == 1
}

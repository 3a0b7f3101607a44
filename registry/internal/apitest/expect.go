package apitest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Create posts an object, and ends the test unless that succeeds.
func (s *Server) Create(path, body string) {
	s.t.Helper()
	if got := s.Do(http.MethodPost, path, body); got.Code != http.StatusCreated {
		s.t.Fatalf("POST %s: %d %s", path, got.Code, got.Body)
	}
}

// Await gets a path until its body contains the text.
func (s *Server) Await(path, text string) {
	s.t.Helper()
	var last Response
	if wait.PollUntilContextTimeout(s.t.Context(), 10*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		last = s.Do(http.MethodGet, path, "")
		return strings.Contains(last.Body, text), nil
	}) != nil {
		s.t.Fatalf("%s never had %q; at last it was:\n%s", path, text, last.Body)
	}
}

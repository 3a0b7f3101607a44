package control

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strings"
	"testing"
)

// doubler serves one action, which doubles a positive number.
func doubler(t *testing.T) Client {
	s, err := Listen()
	if err != nil {
		t.Fatal(err)
	}
	Handle(s, "double", func(_ context.Context, n int) (int, error) {
		if n < 0 {
			return 0, errors.New("too small")
		}
		return 2 * n, nil
	})
	stopped := make(chan error)
	go func() { stopped <- s.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return s.Client()
}

func TestACallGivesTheAnswerOrTheReason(t *testing.T) {
	client := doubler(t)
	if got, err := Call[int](t.Context(), client, "double", 21); got != 42 || err != nil {
		t.Errorf("got %d and %v, want 42", got, err)
	}
	for argument, want := range map[any]string{-1: "too small", "two": "the argument of double", strings.Repeat("9", maxArgument): "too large"} {
		if _, err := Call[int](t.Context(), client, "double", argument); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestOnlyTheOwnerGetsIn(t *testing.T) {
	client := doubler(t)
	for name, c := range map[string]struct {
		token, origin, host string
		want                int
	}{
		"the server's own page": {token: client.Token, origin: client.URL, want: http.StatusOK},
		"no token":              {want: http.StatusUnauthorized},
		"a wrong token":         {token: "guess", want: http.StatusUnauthorized},
		"another site's page":   {token: client.Token, origin: "http://site.example", want: http.StatusForbidden},
		"another site's name":   {token: client.Token, host: "site.example", want: http.StatusForbidden},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, client.URL+path.Join("/", c.token, "control/double"), nil)
		request.Header.Set("Origin", c.origin)
		request.Host = c.host
		response, err := direct.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%s gets %d, want %d", name, response.StatusCode, c.want)
		}
	}
}

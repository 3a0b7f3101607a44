package serving

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
)

// road is a client's way to a handler. Its crash returns once the handlers have.
type road struct {
	client *http.Client
	url    string
	crash  func()
}

func overTLS(t *testing.T, handler http.Handler) road {
	authority := NewAuthority()
	pair := must(must(authority.Server()).Pair())
	socket, listener := must(net.Listen("tcp", "127.0.0.1:0")), NewListener()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { Forward(ctx, socket, func() *Listener { return listener }) })
	running.Go(func() { _ = Serve(ctx, listener, TLS(pair), handler) })
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authority.Pool}, ForceAttemptHTTP2: true}
	return road{&http.Client{Transport: transport}, "https://" + socket.Addr().String(), func() { cancel(); running.Wait() }}
}

func inProcess(t *testing.T, handler http.Handler) road {
	ctx, cancel := context.WithCancel(t.Context())
	local := NewLocal(ctx, handler)
	return road{&http.Client{Transport: local}, "https://local", func() { cancel(); local.Wait() }}
}

// onBothRoads holds the two to the same behaviour.
func onBothRoads(t *testing.T, handler http.HandlerFunc, test func(*testing.T, road)) {
	for name, open := range map[string]func(*testing.T, http.Handler) road{"TLS": overTLS, "local": inProcess} {
		t.Run(name, func(t *testing.T) {
			r := open(t, handler)
			defer r.crash()
			test(t, r)
		})
	}
}

func TestAnAnswerArrivesWhole(t *testing.T) {
	onBothRoads(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Echo", r.URL.RawQuery)
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	}, func(t *testing.T, r road) {
		response := must(r.client.Post(r.url+"/?q", "text/plain", strings.NewReader("hello")))
		defer response.Body.Close()
		if body := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusCreated || response.Header.Get("Echo") != "q" || string(body) != "hello" {
			t.Errorf("the answer is %s, %v, %q", response.Status, response.Header, body)
		}
	})
}

func TestAStreamEndsWithEitherSide(t *testing.T) {
	ended := make(chan struct{}, 4)
	onBothRoads(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "!")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		ended <- struct{}{}
	}, func(t *testing.T, r road) {
		_ = must(r.client.Get(r.url)).Body.Close()
		<-ended

		stream := must(r.client.Get(r.url)).Body
		defer stream.Close()
		must(io.ReadFull(stream, make([]byte, 1)))
		if r.crash(); len(ended) != 1 {
			t.Fatal("the crash did not wait for the handler")
		}
		<-ended
		if _, err := io.ReadAll(stream); err == nil {
			t.Error("a crash looks like the tidy end of a stream")
		}
	})
}

func TestAPanicBreaksOneRequest(t *testing.T) {
	onBothRoads(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/bug" {
			panic("a bug")
		}
	}, func(t *testing.T, r road) {
		if response, err := r.client.Get(r.url + "/bug"); err == nil {
			t.Error("a panic gives", response.Status, response.Body.Close())
		}
		_ = must(r.client.Get(r.url)).Body.Close()
	})
}

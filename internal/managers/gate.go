package managers

import (
	"context"
	"io"
	"net/http"
	"sync"
)

// A gate stands between one replica and the API, and holds everything while the replica is frozen.
type gate struct {
	lifetime context.Context // ends when the replica is killed

	mu   sync.Mutex
	thaw chan struct{} // nil unless frozen
}

func (g *gate) frozen() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.thaw != nil
}

func (g *gate) setFrozen(frozen bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.thaw != nil {
		close(g.thaw)
	}
	if g.thaw = nil; frozen {
		g.thaw = make(chan struct{})
	}
}

// pass waits out a freeze, and reports whether there was one. It heeds no deadline, since frozen code cannot.
func (g *gate) pass() (held bool) {
	g.mu.Lock()
	thaw := g.thaw
	g.mu.Unlock()
	if thaw == nil {
		return false
	}
	select {
	case <-thaw:
	case <-g.lifetime.Done():
	}
	return true
}

func (g *gate) wrap(next http.RoundTripper) http.RoundTripper { return gatedTransport{g, next} }

type gatedTransport struct {
	*gate
	next http.RoundTripper
}

func (t gatedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.pass() && request.Method != http.MethodGet {
		// The write had passed every check when the freeze began, so it goes out however late it is.
		request = request.WithContext(t.lifetime)
	}
	if err := t.lifetime.Err(); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		t.pass()
		return nil, err
	}
	response.Body = gatedBody{t.gate, response.Body}
	return response, nil
}

// WrappedRoundTripper lets client-go reach the connections underneath, to close them.
func (t gatedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

type gatedBody struct {
	*gate
	io.ReadCloser
}

func (b gatedBody) Read(p []byte) (int, error) {
	defer b.pass()
	return b.ReadCloser.Read(p)
}

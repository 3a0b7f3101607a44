package etcd

import (
	"context"
	"errors"
	"net/http"
	"runtime/debug"
	"strings"
)

// logPanics reports what net/http would recover from in silence.
func (c *Cluster) logPanics(m *member, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if recovered := recover(); recovered != nil {
				if err, _ := recovered.(error); !errors.Is(err, http.ErrAbortHandler) {
					c.config.Logger.Error("panic", "in", m.name, "value", recovered, "stack", string(debug.Stack()))
				}
				panic(http.ErrAbortHandler)
			}
		}()
		serve(w, r)
	}
}

// clientHandler keeps a paused member's clients waiting.
func (c *Cluster) clientHandler(m *member) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.hold(r.Context(), func() bool { return !paused(m) })
		inc := m.current.Load()
		if inc == nil {
			panic(http.ErrAbortHandler)
		}
		inc.serveClient(w, r)
	}
}

// hold keeps a request waiting until it may pass, and drops it if its sender gives up first.
func (c *Cluster) hold(ctx context.Context, passable func() bool) {
	if c.network.Wait(ctx, passable) != nil {
		panic(http.ErrAbortHandler)
	}
}

// peerHandler stands between a member and its peers. Raft messages take two ways: a peer opens a stream,
// down which the member sends; and a peer that has no stream to send on posts each message.
func (c *Cluster) peerHandler(m *member) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		peer := c.sender(r)
		switch {
		case strings.HasPrefix(r.URL.Path, "/raft/stream/msgapp"):
			// etcd does without this second stream, and its 2 MB of buffers, while it is unanswered.
			<-r.Context().Done()
		case peer != nil && strings.HasPrefix(r.URL.Path, "/raft/stream/"):
			c.stream(w, r, m, peer)
		default:
			inc := m.current.Load()
			if inc == nil || inc.paused.Load() || peer != nil && !c.network.Deliver(r.Context(), route(peer, m)) {
				// Not 403 or 410, which would tell the peer that it was removed.
				http.Error(w, m.name+" is out of reach", http.StatusServiceUnavailable)
				return
			}
			inc.servePeer(w, r)
		}
	}
}

// sender returns nil for requests that do not say who sent them, none of which is a Raft message.
func (c *Cluster) sender(r *http.Request) *member {
	for _, m := range c.members() {
		if r.Header.Get("X-PeerURLs") == m.peerPort.url() {
			return m
		}
	}
	return nil
}

// stream keeps a peer waiting while its stream could carry nothing.
func (c *Cluster) stream(w http.ResponseWriter, r *http.Request, from, to *member) {
	var inc *incarnation
	c.hold(r.Context(), func() bool {
		inc = from.current.Load()
		return inc != nil && !c.network.Condition(route(from, to)).Cut
	})
	c.network.Stream(r.Context(), route(from, to), w, func(w http.ResponseWriter) { inc.servePeer(w, r) })
}

package etcd

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"
)

var errRouteChanged = errors.New("the route has changed")

// clientGate keeps a paused member's clients waiting.
func (c *Cluster) clientGate(m *member) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.hold(r.Context(), func() bool { return !paused(m) })
		life := m.life.Load()
		if life == nil {
			panic(http.ErrAbortHandler)
		}
		life.serveClient(w, r)
	}
}

// hold keeps a request waiting until it may pass, and drops it if its sender gives up first.
func (c *Cluster) hold(ctx context.Context, passable func() bool) {
	for next := c.network.next(); !passable(); next = c.network.next() {
		select {
		case <-next:
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
	}
}

// peerGate stands between a member and its peers. Raft messages take two ways: a peer opens a stream,
// down which the member sends; and a peer that has no stream to send on posts each message.
func (c *Cluster) peerGate(m *member) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		peer := c.sender(r)
		switch {
		case strings.HasPrefix(r.URL.Path, "/raft/stream/msgapp"):
			// etcd does without this second stream, and its 2 MB of buffers, while it is unanswered.
			<-r.Context().Done()
		case peer != nil && strings.HasPrefix(r.URL.Path, "/raft/stream/"):
			c.stream(w, r, m, peer)
		default:
			life := m.life.Load()
			if life == nil || life.paused.Load() || peer != nil && !c.travel(r.Context(), peer, m) {
				// Not 403 or 410, which would tell the peer that it was removed.
				http.Error(w, m.name+" is out of reach", http.StatusServiceUnavailable)
				return
			}
			life.servePeer(w, r)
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

// between returns the state of a route. A paused member neither sends nor hears.
func (c *Cluster) between(from, to *member) condition {
	if paused(from) || paused(to) {
		return condition{cut: true}
	}
	return c.network.condition(route{from.name, to.name})
}

// travel takes as long as a message does, and reports whether it arrives.
func (c *Cluster) travel(ctx context.Context, from, to *member) bool {
	state := c.between(from, to)
	return !state.cut && (state.delay == 0 || sleep(ctx, state.delay) && !c.between(from, to).cut)
}

// stream lasts while the route stays as it is. The peer then dials again, and waits here while it is cut.
func (c *Cluster) stream(w http.ResponseWriter, r *http.Request, from, to *member) {
	var life *life
	var state condition
	c.hold(r.Context(), func() bool {
		life, state = from.life.Load(), c.between(from, to)
		return life != nil && !state.cut
	})
	line := &wire{ResponseWriter: w, intact: func() bool { return c.between(from, to) == state }}
	if state.delay == 0 {
		life.servePeer(line, r)
		return
	}
	var carrier sync.WaitGroup
	defer carrier.Wait()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	slow := &slowWire{wire: line, delay: state.delay, parcels: make(chan parcel, 4096), broken: ctx.Done()}
	carrier.Go(func() { slow.carry(ctx); cancel() })
	life.servePeer(slow, r)
}

// A wire carries a stream until its route changes.
type wire struct {
	http.ResponseWriter
	intact func() bool
}

func (w *wire) Write(data []byte) (int, error) {
	if !w.intact() {
		return 0, errRouteChanged
	}
	return w.ResponseWriter.Write(data)
}

func (w *wire) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

// A slowWire delivers late without holding up the sender, as a long cable does.
type slowWire struct {
	*wire
	delay   time.Duration
	parcels chan parcel
	broken  <-chan struct{}
}

type parcel struct {
	due  time.Time
	data []byte
}

func (s *slowWire) Write(data []byte) (int, error) {
	if !s.intact() {
		return 0, errRouteChanged
	}
	select {
	case s.parcels <- parcel{time.Now().Add(s.delay), bytes.Clone(data)}:
		return len(data), nil
	case <-s.broken:
		return 0, errRouteChanged
	}
}

// Flush sends the headers, if they have not gone. Parcels are flushed as they arrive.
func (s *slowWire) Flush() { _, _ = s.Write(nil) }

func (s *slowWire) carry(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case parcel := <-s.parcels:
			if !sleep(ctx, time.Until(parcel.due)) {
				return
			}
			if _, err := s.wire.Write(parcel.data); err != nil {
				return
			}
			s.wire.Flush()
		}
	}
}

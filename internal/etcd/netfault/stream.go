package netfault

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

var errRouteChanged = errors.New("the route has changed")

// Stream has send write a long response over a route. Writes fail once the route's condition is
// no longer the one at the start, so that the receiver dials again and gets the new one.
func (n *Network) Stream(ctx context.Context, route Route, w http.ResponseWriter, send func(http.ResponseWriter)) {
	state := n.Condition(route)
	direct := &routeWriter{ResponseWriter: w, intact: func() bool { return !state.Cut && n.Condition(route) == state }}
	if state.Delay == 0 {
		send(direct)
		return
	}
	var forwarding sync.WaitGroup
	defer forwarding.Wait() // The response must not be written to after its handler has returned.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	delayed := &delayWriter{routeWriter: direct, delay: state.Delay, queue: make(chan packet, 4096), broken: ctx.Done()}
	forwarding.Go(func() { delayed.forward(ctx); cancel() })
	send(delayed)
}

// A routeWriter writes until its route changes.
type routeWriter struct {
	http.ResponseWriter
	intact func() bool
}

func (w *routeWriter) Write(data []byte) (int, error) {
	if !w.intact() {
		return 0, errRouteChanged
	}
	return w.ResponseWriter.Write(data)
}

func (w *routeWriter) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

// A delayWriter delivers late and in order, without holding up the sender, as a long cable does.
// Only forward writes to the response's body.
type delayWriter struct {
	*routeWriter
	delay  time.Duration
	queue  chan packet
	broken <-chan struct{} // closed when forward takes no more
}

type packet struct {
	due  time.Time
	data []byte
}

func (w *delayWriter) Write(data []byte) (int, error) {
	if !w.intact() {
		return 0, errRouteChanged
	}
	select {
	case w.queue <- packet{time.Now().Add(w.delay), bytes.Clone(data)}:
		return len(data), nil
	case <-w.broken:
		return 0, errRouteChanged
	}
}

// Flush sends the headers, if they have not gone. Packets are flushed as they arrive.
func (w *delayWriter) Flush() { _, _ = w.Write(nil) }

func (w *delayWriter) forward(ctx context.Context) {
	for {
		var next packet
		select {
		case next = <-w.queue:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(time.Until(next.due)):
		case <-ctx.Done():
			return
		}
		if _, err := w.routeWriter.Write(next.data); err != nil {
			return
		}
		w.routeWriter.Flush()
	}
}

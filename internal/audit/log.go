package audit

import (
	"net/http"
	"slices"
	"sync"
)

const logLength = 10_000

// Log keeps the latest requests. The zero value is ready, and grows only as it is filled.
type Log struct {
	mu sync.Mutex
	// Refusals are also kept apart, where a client that polls cannot push them out.
	all, refusals ring
}

func (l *Log) add(r Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all.add(r)
	if absent := r.Verb == "get" && r.Code == http.StatusNotFound; r.Code >= http.StatusBadRequest && !absent {
		l.refusals.add(r)
	}
}

// Requests returns those that match, in the order of their answers.
func (l *Log) Requests(match func(Request) bool) []Request {
	l.mu.Lock()
	all := l.all.inOrder()
	l.mu.Unlock()
	return slices.DeleteFunc(all, func(r Request) bool { return !match(r) })
}

// Refusals returns the requests that failed, but for gets that found nothing.
func (l *Log) Refusals() []Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refusals.inOrder()
}

type ring struct {
	requests []Request
	oldest   int
}

func (g *ring) add(r Request) {
	if len(g.requests) < logLength {
		g.requests = append(g.requests, r)
		return
	}
	g.requests[g.oldest] = r
	g.oldest = (g.oldest + 1) % logLength
}

func (g *ring) inOrder() []Request {
	return slices.Concat(g.requests[g.oldest:], g.requests[:g.oldest])
}

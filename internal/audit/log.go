package audit

import (
	"slices"
	"sync"
)

const logLength = 10_000

// Log keeps the latest requests. The zero value is ready, and grows only as it is filled.
type Log struct {
	mu     sync.Mutex
	ring   []Request
	oldest int
}

func (l *Log) add(r Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.ring) < logLength {
		l.ring = append(l.ring, r)
		return
	}
	l.ring[l.oldest] = r
	l.oldest = (l.oldest + 1) % logLength
}

// Requests returns those that match, in the order of their answers.
func (l *Log) Requests(match func(Request) bool) []Request {
	l.mu.Lock()
	all := slices.Concat(l.ring[l.oldest:], l.ring[:l.oldest])
	l.mu.Unlock()
	return slices.DeleteFunc(all, func(r Request) bool { return !match(r) })
}

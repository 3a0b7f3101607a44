package apifault

import (
	"net/http"
	"slices"
)

// A tap is a middleware that sees every authenticated request before any fault does.
type tap struct {
	wrap func(http.Handler) http.Handler
}

// Tap puts a middleware in the way of the requests that arrive until it is removed. It is for what a Fault cannot
// say, such as what to do at the third write that changes something.
func (in *Injector) Tap(wrap func(http.Handler) http.Handler) (remove func()) {
	added := &tap{wrap}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.taps = append(in.taps, added)
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.taps = slices.DeleteFunc(in.taps, func(t *tap) bool { return t == added })
	}
}

// tapped wraps a handler in the taps, with the oldest outermost.
func (in *Injector) tapped(handler http.Handler) http.Handler {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, t := range slices.Backward(in.taps) {
		handler = t.wrap(handler)
	}
	return handler
}

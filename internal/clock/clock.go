package clock

import (
	"context"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Clock shows the system's time until it is moved. The zero value is ready to use.
type Clock struct {
	offset atomic.Int64
	timers timers
}

type contextKey struct{}

// system is the clock of a part that runs outside any cluster of ours. Nobody moves it.
var system Clock

// NewContext gives a clock to all that runs under ctx.
func NewContext(ctx context.Context, c *Clock) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// From returns the context's clock, or else the system's.
func From(ctx context.Context) *Clock {
	if c, ok := ctx.Value(contextKey{}).(*Clock); ok {
		return c
	}
	return &system
}

// Offset is how far the clock is ahead of the system's.
func (c *Clock) Offset() time.Duration { return time.Duration(c.offset.Load()) }

// Now is time.Now on this clock.
func (c *Clock) Now() time.Time { return time.Now().Add(c.Offset()) }

// Since is time.Since on this clock.
func (c *Clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Until is time.Until on this clock.
func (c *Clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

// Stamp is the time in whole seconds, as a stored timestamp is.
func (c *Clock) Stamp() metav1.Time { return metav1.NewTime(c.Now()).Rfc3339Copy() }

package quiet

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

const (
	tick = 10 * time.Millisecond
	// longestWork is the most computing that we expect between two requests. A longer pause is a timer, which load
	// does not stretch.
	longestWork = 400 * time.Millisecond
)

// A Meter measures silence. Handlers feed it through Tap, and one goroutine waits on it.
type Meter struct {
	listensTo func(user string) bool

	mu       sync.Mutex
	inFlight int
	asked    map[string]bool // the requests since the last change
	changes  int
	noise    string        // what last broke the silence
	since    time.Time     // and when
	offered  time.Duration // the processor time that a thread could have had since then
	heard    time.Time     // the last change or request, new or not
	pause    time.Duration // the longest time from there to a request

	settledAt int // the count of changes at which the built-in controllers last settled; the waiter's own
}

// NewMeter returns a Meter that hears every change, and the requests of some users.
func NewMeter(listensTo func(user string) bool) *Meter {
	return &Meter{listensTo: listensTo, asked: map[string]bool{}, noise: "the start", since: time.Now(), settledAt: -1}
}

// BuiltIn reports whether a user is one of the cluster's own controllers or nodes.
func BuiltIn(user string) bool {
	return strings.HasPrefix(user, "system:kube-") || strings.HasPrefix(user, "system:node:") ||
		strings.HasPrefix(user, "system:serviceaccount:kube-system:")
}

// Routine reports whether a request is one of those that go on when all is done: Events and heartbeats.
func Routine(r audit.Request) bool {
	return r.Resource == "events" || r.Resource == "leases" || r.Resource == "nodes" && r.Subresource == "status" && BuiltIn(r.User)
}

// Tap is the middleware by which the Meter hears.
func (m *Meter) Tap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		record := audit.From(r.Context())
		if Routine(record.Request) {
			next.ServeHTTP(w, r)
			return
		}
		if m.listensTo(record.User) {
			defer m.begin(record.Request, r)()
		} else if r.Method != http.MethodGet {
			m.endPause() // A controller may answer a change before its writer has heard of it.
		}
		next.ServeHTTP(w, r)
		if record.Revision != 0 || record.Verb == "deletecollection" {
			m.changed(record.Request)
		}
	})
}

// begin notes a request. One that is new keeps up the noise until its end, unless it is a stream.
func (m *Meter) begin(record audit.Request, r *http.Request) (end func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.heard.IsZero() {
		m.pause = max(m.pause, time.Since(m.heard))
	}
	m.heard = time.Now()
	key := record.Verb + " " + r.URL.Path
	if m.asked[key] {
		return func() {}
	}
	m.asked[key] = true
	m.restart(record.User + " " + key)
	if record.Verb == "watch" || record.Subresource == "log" || r.Header.Get("Upgrade") != "" {
		return func() {}
	}
	m.inFlight++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.inFlight--
		m.restart(record.User + " " + key)
	}
}

func (m *Meter) changed(r audit.Request) {
	m.Disturb(strings.Join([]string{r.User, r.Verb, path.Join(r.Resource, r.Subresource), path.Join(r.Namespace, r.Name)}, " "))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.changes++
}

// Disturb starts the silence afresh, after something that may give a controller work.
func (m *Meter) Disturb(cause string) {
	m.endPause()
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.asked)
	m.restart(cause)
}

func (m *Meter) endPause() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.heard.IsZero() {
		m.heard = time.Now()
	}
}

func (m *Meter) restart(noise string) { m.noise, m.since, m.offered = noise, time.Now(), 0 }

// Tick lets a moment pass. However late it wakes, it counts only that moment, since others may have been held up too.
func (m *Meter) Tick(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(tick):
	}
	offered := time.Duration(share() * float64(tick))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.offered += offered
	return nil
}

// Silent reports whether the silence has lasted for a time.
func (m *Meter) Silent(d time.Duration) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.inFlight == 0 && time.Since(m.since) >= d && m.offered >= min(d, longestWork)
}

// Quiet is Silent, once settle has said that the built-in controllers have nothing more to do either.
func (m *Meter) Quiet(ctx context.Context, d time.Duration, settle func(context.Context) error) (bool, error) {
	if !m.Silent(d) {
		return false, nil
	}
	m.mu.Lock()
	changes := m.changes
	m.mu.Unlock()
	if changes != m.settledAt {
		if err := settle(ctx); err != nil {
			return false, err
		}
		m.settledAt = changes
	}
	return m.Silent(d), nil
}

// Wait returns when it is Quiet.
func (m *Meter) Wait(ctx context.Context, d time.Duration, settle func(context.Context) error) error {
	for {
		if err := m.Tick(ctx); err != nil {
			return fmt.Errorf("it has not been quiet for %v; the last to break the silence was %q: %w", d, m.Noise(), err)
		}
		if quiet, err := m.Quiet(ctx, d, settle); quiet || err != nil {
			return err
		}
	}
}

// Noise says what last broke the silence.
func (m *Meter) Noise() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.noise
}

// LongestPause is the longest that those who are listened to have let pass before a request, after their first.
func (m *Meter) LongestPause() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.pause
}

package access

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"pgregory.net/rapid"
)

func newGauge() prometheus.Gauge { return prometheus.NewGauge(prometheus.GaugeOpts{Name: "waiting"}) }

func TestFlowsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &level{limits: limits{seats: 1, perFlow: 10, total: 10}}
		l.enter(t.Context(), flow{}, newGauge())
		var served []string
		var requests sync.WaitGroup
		for _, who := range []string{"flood", "flood", "flood", "flood", "ada", "bob"} {
			requests.Go(func() {
				if l.enter(t.Context(), flow{distinguisher: who}, newGauge()) == "" {
					served = append(served, who)
					l.leave()
				}
			})
			synctest.Wait()
		}
		l.leave()
		requests.Wait()
		if diff := cmp.Diff([]string{"flood", "ada", "bob", "flood", "flood", "flood"}, served); diff != "" {
			t.Error(diff)
		}
	})
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		limits   limits
		queued   []string
		patience time.Duration
		want     refusal
		after    time.Duration
	}{
		"a level without queues":   {limits{seats: 1}, nil, time.Hour, noSeat, 0},
		"the flow's queue is full": {limits{1, 2, 9}, []string{"ada", "ada"}, time.Hour, queueFull, 0},
		"the level is full":        {limits{1, 2, 2}, []string{"bob", "eve"}, time.Hour, queueFull, 0},
		"another's queue is full":  {limits{1, 2, 9}, []string{"bob", "bob"}, time.Hour, timedOut, maxWait},
		"the client gives up":      {limits{1, 2, 9}, nil, time.Second, timedOut, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l := &level{limits: c.limits}
				for _, who := range append([]string{"seated"}, c.queued...) {
					l.sitOrQueue(flow{distinguisher: who})
				}
				ctx, cancel := context.WithTimeout(t.Context(), c.patience)
				defer cancel()
				start := time.Now()
				got := l.enter(ctx, flow{distinguisher: "ada"}, newGauge())
				if took := time.Since(start); got != c.want || took != c.after || l.waiting != len(c.queued) {
					t.Errorf("got %q after %v with %d waiting, want %q after %v with %d", got, took, l.waiting, c.want, c.after, len(c.queued))
				}
			})
		})
	}
}

// Whatever happens, no seat is lost or shared, and nobody waits beside an empty one.
func TestSeatsAreAccountedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := &level{limits: limits{2, 3, 5}}
		type request struct {
			flow   flow
			ticket chan struct{}
		}
		var seated int
		var waiting []request
		t.Repeat(map[string]func(*rapid.T){
			"arrive": func(t *rapid.T) {
				f := flow{distinguisher: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "flow")}
				if ticket, refused := l.sitOrQueue(f); ticket != nil {
					waiting = append(waiting, request{f, ticket})
				} else if refused == "" {
					if seated++; seated > l.seats {
						t.Fatalf("%d requests in %d seats", seated, l.seats)
					}
				}
			},
			"finish": func(*rapid.T) {
				if seated > 0 {
					seated--
					l.leave()
				}
			},
			"give up": func(t *rapid.T) {
				if len(waiting) > 0 {
					if !l.withdraw(waiting[0].flow, waiting[0].ticket) {
						t.Fatal("a waiting request was in no queue")
					}
					waiting = waiting[1:]
				}
			},
			"configure": func(t *rapid.T) { l.configure(limits{rapid.IntRange(1, 4).Draw(t, "seats"), 3, 5}) },
			"": func(t *rapid.T) {
				var still []request
				for _, r := range waiting {
					select {
					case <-r.ticket:
						seated++
					default:
						still = append(still, r)
					}
				}
				if waiting = still; l.seated != seated || l.waiting != len(waiting) || len(waiting) > 0 && seated < l.seats {
					t.Fatalf("%d seated and %d waiting, but the level has %d of %d and %d", seated, len(waiting), l.seated, l.seats, l.waiting)
				}
			},
		})
	})
}

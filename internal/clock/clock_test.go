package clock_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/clock"
)

func TestATimerCountsBothRealTimeAndJumps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock.Clock
		began, fired := time.Now(), make(chan time.Duration, 2)
		c.AfterFunc(time.Hour, func() { fired <- time.Since(began) })
		stop := c.AfterFunc(time.Minute, func() { t.Error("a stopped timer fired") })
		if !stop() || stop() {
			t.Error("only the first stop should succeed")
		}
		c.Jump(50 * time.Minute)
		if took := <-fired; took != 10*time.Minute {
			t.Errorf("it fired after %v of real time, want 10m", took)
		}
	})
}

func TestAdvanceHaltsAtTimersThatEarlierOnesSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock.Clock
		var halts []time.Duration
		chores := 0
		c.AfterFunc(5*time.Minute, func() { c.AfterFunc(time.Minute, func() {}) })
		c.AfterFunc(2*time.Hour, func() { t.Error("a timer fired early") })
		c.Chore(time.Minute, func() { chores++ })
		err := c.Advance(t.Context(), time.Hour, func() bool {
			halts = append(halts, c.Offset())
			return true
		})
		if diff := cmp.Diff([]time.Duration{0, 5 * time.Minute, 6 * time.Minute, time.Hour}, halts); diff != "" || err != nil || chores != 1 {
			t.Errorf("%v, %d chores, and the halts (-want +got):\n%s", err, chores, diff)
		}
	})
}

func TestAnEndlessLoopCostsABoundedNumberOfHalts(t *testing.T) {
	for ends, most := range map[bool]int{true: 1101, false: 101} {
		synctest.Test(t, func(t *testing.T) {
			const year = 365 * 24 * time.Hour
			var c clock.Clock
			var turn func()
			turn = func() { c.AfterFunc(time.Second, turn) }
			turn()
			halts := 0
			err := c.Advance(t.Context(), year, func() bool {
				halts++
				return ends
			})
			if err != nil || c.Offset() != year || halts != most {
				t.Errorf("%v: it moved by %v in %d halts, want a year in %d", err, c.Offset(), halts, most)
			}
		})
	}
}

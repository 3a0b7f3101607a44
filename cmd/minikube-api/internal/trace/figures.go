package trace

import (
	"math"
	"slices"
	"time"
)

const (
	// The charts show five minutes, and a recording can go back further.
	chartedSeconds, keptSeconds = 300, 1800
	// Latencies are counted in buckets that each reach a quarter further than the last, from 0.1 ms to over a minute.
	buckets, firstBucket, growth = 64, 100 * time.Microsecond, 1.25
)

// Figures are the last minutes in numbers.
type Figures struct {
	Seconds []Second `json:"seconds"` // oldest first, up to the last that is over
	Turns   []Line   `json:"turns"`   // the faults and elections of that time, newest first
}

// Second sums up the requests that ended in one second.
type Second struct {
	Unix   int64 `json:"unix"`
	Writes int   `json:"writes"` // that made a revision, renewals included
	// Failed are requests with a 5xx, a 429 or no answer. Refused are writes with another 4xx.
	Failed  int `json:"failed"`
	Refused int `json:"refused"`
	// Median and Slowest are the writes' latencies in milliseconds, or 0 if there were none.
	Median  float64 `json:"median"`
	Slowest float64 `json:"slowest"`
}

type tally struct {
	Second
	latencies [buckets]int32
}

func (h *history) tally(e *entry) {
	now := e.start.Add(e.took).Unix()
	t := &h.seconds[uint64(now)%keptSeconds]
	if t.Unix != now {
		*t = tally{Second: Second{Unix: now}}
	}
	switch {
	case e.revision != 0:
		t.Writes++
		t.Slowest = max(t.Slowest, e.took.Seconds()*1000)
		bucket := math.Ceil(math.Log(float64(max(e.took, firstBucket))/float64(firstBucket)) / math.Log(growth))
		t.latencies[min(int(bucket), buckets-1)]++
	case e.broke():
		t.Failed++
	case e.code >= 400 && !e.reads():
		t.Refused++
	}
}

// median is the upper edge of the bucket that holds it.
func (t *tally) median() float64 {
	counted := 0
	for bucket, count := range t.latencies {
		if counted += int(count); 2*counted >= t.Writes {
			return min(firstBucket.Seconds()*1000*math.Pow(growth, float64(bucket)), t.Slowest)
		}
	}
	return 0
}

// Figures returns what the charts show of so many seconds, up to half an hour.
func (h *history) Figures(seconds int64) Figures {
	h.mu.Lock()
	defer h.mu.Unlock()
	figures, now := Figures{Turns: []Line{}}, time.Now().Unix()
	for unix := now - seconds + 1; unix < now; unix++ {
		second := Second{Unix: unix}
		if t := &h.seconds[unix%keptSeconds]; t.Unix == unix {
			second = t.Second
			second.Median = t.median()
		}
		figures.Seconds = append(figures.Seconds, second)
	}
	for e := range h.turns.all() {
		if e.start.Unix() > now-seconds {
			figures.Turns = append(figures.Turns, e.line())
		}
	}
	slices.SortStableFunc(figures.Turns, func(a, b Line) int { return b.Time.Compare(a.Time) })
	return figures
}

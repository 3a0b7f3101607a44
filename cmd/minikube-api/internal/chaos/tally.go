package chaos

import (
	"cmp"
	"slices"
	"time"
)

const maxColumns = 72

// A Tally is the history in a few numbers. A write is a create, an update or a patch, and times count from Began.
type Tally struct {
	Began time.Time     `json:"began"`
	Took  time.Duration `json:"tookNanoseconds"`
	// Of the Acknowledged writes, Checked have been looked for in a later list, and Lost were not accounted for.
	Acknowledged int `json:"acknowledged"`
	Checked      int `json:"checked"`
	Lost         int `json:"lost"`
	// An outage is a time of at least Noticeable in which no write was acknowledged.
	Noticeable time.Duration `json:"noticeableNanoseconds"`
	Outages    []Outage      `json:"outages"`
	// Columns count the writes that were acknowledged in each Width of time that is over.
	Columns []int         `json:"columns"`
	Width   time.Duration `json:"widthNanoseconds"`
}

// An Outage may still be going on.
type Outage struct {
	From time.Duration `json:"fromNanoseconds"`
	Took time.Duration `json:"tookNanoseconds"`
}

func (r *run) tally() *Tally {
	// The steady writer's own pause is no outage, however low the rate.
	t := &Tally{Began: r.began, Noticeable: max(r.election/2, 10*time.Second/time.Duration(r.Rate))}
	var acknowledged []operation
	r.record(func(h *history) {
		acknowledged, t.Took, t.Checked, t.Lost = r.acknowledged, cmp.Or(r.ended, r.now()), r.checked, len(h.lost)
	})
	t.count(acknowledged)
	return t
}

func (t *Tally) count(acknowledged []operation) {
	for t.Width = 250 * time.Millisecond; t.Took/t.Width > maxColumns; {
		t.Width *= 2
	}
	t.Acknowledged, t.Columns, t.Outages = len(acknowledged), make([]int, t.Took/t.Width), []Outage{}
	times := []time.Duration{0, t.Took}
	for _, op := range acknowledged {
		if column := int(op.answered / t.Width); column < len(t.Columns) {
			t.Columns[column]++
		}
		times = append(times, min(op.answered, t.Took))
	}
	slices.Sort(times)
	for i, from := range times[:len(times)-1] {
		if took := times[i+1] - from; took >= t.Noticeable {
			t.Outages = append(t.Outages, Outage{from, took})
		}
	}
}

package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// headline is the report in plain words.
func (r *Report) headline() []string {
	t := r.Tally
	writes := fmt.Sprintf("The cluster acknowledged %s, and lost none.", counted(t.Acknowledged, "write"))
	if t.Lost > 0 {
		writes = fmt.Sprintf("The cluster acknowledged %s, and LOST %d.", counted(t.Acknowledged, "write"), t.Lost)
	}
	var total, longest time.Duration
	for _, outage := range t.Outages {
		total, longest = total+outage.Took, max(longest, outage.Took)
	}
	outages := fmt.Sprintf("Writes stopped %d times, for %.1f s in all and %.1f s at the longest.", len(t.Outages), total.Seconds(), longest.Seconds())
	switch len(t.Outages) {
	case 0:
		outages = fmt.Sprintf("Writes never stopped for as long as %.2g s.", t.Noticeable.Seconds())
	case 1:
		outages = fmt.Sprintf("Writes stopped once, for %.1f s.", total.Seconds())
	}
	checks := "No check found anything wrong."
	if failed := count(r.Verdicts, func(v Verdict) bool { return len(v.Violations) > 0 }); failed > 0 {
		checks = counted(failed, "check") + " FAILED."
	}
	return []string{writes, outages, checks}
}

// drawing puts the faults under the writes of their time. A blank is a time with no write at all.
func (r *Report) drawing() string {
	t, bars := r.Tally, []rune(" ▁▂▃▄▅▆▇█")
	most := slices.Max(append([]int{1}, t.Columns...))
	var writes []rune
	for _, n := range t.Columns {
		writes = append(writes, bars[(n*(len(bars)-1)+most-1)/most])
	}
	faults := []rune(strings.Repeat(" ", len(writes)+1))
	for _, at := range r.struck {
		if at >= 0 && at <= t.Took {
			faults[at/t.Width] = '▲'
		}
	}
	return fmt.Sprintf("writes %s\nfaults %s\n       0 s%*.0f s\n", string(writes), strings.TrimRight(string(faults), " "), max(len(writes)-5, 3), t.Took.Seconds())
}

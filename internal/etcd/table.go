package etcd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Table returns a heading, and a row for each member.
func (s Status) Table() [][]string {
	rows := [][]string{{"NAME", "STATE", "ROLE", "TERM", "COMMIT", "APPLIED"}}
	processes := slices.ContainsFunc(s.Members, func(m Member) bool { return m.PID != 0 })
	if processes {
		rows[0] = append(rows[0], "PID")
	}
	for _, m := range s.Members {
		row := []string{m.Name, m.State, cmp.Or(m.Role, "-"), fmt.Sprint(m.Term), fmt.Sprint(m.Commit), fmt.Sprint(m.Applied)}
		switch {
		case m.PID != 0:
			row = append(row, fmt.Sprint(m.PID))
		case processes:
			row = append(row, "-")
		}
		rows = append(rows, row)
	}
	return rows
}

// LogTable returns a heading, and a row for each entry in each member's log.
func (s Status) LogTable() [][]string {
	rows := [][]string{{"NAME", "INDEX", "TERM", "STATE", "ENTRY"}}
	for _, m := range s.Members {
		for _, entry := range m.Log {
			state := "pending"
			if entry.Committed {
				state = "committed"
			}
			rows = append(rows, []string{m.Name, fmt.Sprint(entry.Index), fmt.Sprint(entry.Term), state, entry.Summary})
		}
	}
	return rows
}

// Notes returns a line for each thing that is wrong, and last a line about the quorum.
func (s Status) Notes() (notes []string) {
	for _, m := range s.Members {
		if m.Reason != "" {
			notes = append(notes, m.Name+" is down: "+m.Reason)
		}
	}
	for _, link := range s.Links {
		arrow := " -> "
		if slices.Contains(s.Links, Link{From: link.To, To: link.From, Cut: link.Cut, Delay: link.Delay}) {
			if arrow = " <-> "; link.From > link.To {
				continue
			}
		}
		if link.Cut {
			notes = append(notes, "cut: "+link.From+arrow+link.To)
		} else {
			notes = append(notes, fmt.Sprint("delayed by ", link.Delay, ": ", link.From, arrow, link.To))
		}
	}
	for _, alarm := range s.Alarms {
		notes = append(notes, "alarm: "+alarm)
	}
	if s.Electing && s.Quorum {
		notes = append(notes, "no leader has a majority: writes wait for an election")
	}
	count := fmt.Sprintf("%d of %d members in touch, %d needed", s.Connected, s.Voters, s.Majority)
	if !s.Quorum {
		return append(notes, "no quorum: "+count)
	}
	return append(notes, fmt.Sprintf("quorum: %s; can lose %d more", count, s.Tolerates))
}

// JoinGroups spells groups of members with a sign between them.
func JoinGroups(groups [][]string, sign string) string {
	words := make([]string, len(groups))
	for i, group := range groups {
		words[i] = strings.Join(group, ",")
	}
	return strings.Join(words, sign)
}

package raftlab

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// shownEntries is how much of the end of the logs fits across a screen.
const shownEntries = 12

func narrate(events []Event) string {
	var said strings.Builder
	for _, event := range events {
		fmt.Fprintf(&said, "t=%-3d %s\n", event.Tick, event.Text)
	}
	return said.String()
}

// show puts the logs side by side, a column to an index, as the figures of the Raft paper do.
func (l *Lab) show([]string) (string, error) {
	var end uint64
	for _, n := range l.nodes {
		end = max(end, n.lastIndex())
	}
	first := max(end, shownEntries) - shownEntries + 1
	heading := []string{"NODE", "ROLE", "TERM", "VOTE", "TIMER", "LOG"}
	for index := first; index <= end; index++ {
		heading = append(heading, strconv.FormatUint(index, 10))
	}
	rows, nodes := [][]string{heading}, l.describeNodes()
	for _, n := range nodes {
		row := []string{n.Name, n.Role, strconv.FormatUint(n.Term, 10), cmp.Or(n.Vote, "-"), "-", ""}
		if n.Timer > 0 {
			row[4] = strconv.Itoa(n.Timer)
		}
		for index := first; index <= end; index++ {
			row = append(row, cell(n, index))
		}
		rows = append(rows, row)
	}
	return table(rows) + l.remarks(nodes), nil
}

// cell shows an entry as term:word, in brackets once committed, and as ~ once a snapshot has replaced it.
func cell(n Node, index uint64) string {
	if index <= n.Snapshot {
		return "~"
	}
	if index > n.Snapshot+uint64(len(n.Log)) {
		return ""
	}
	e := n.Log[index-n.Snapshot-1]
	text := fmt.Sprintf("%d:%s", e.Term, cmp.Or(e.Value, "-"))
	if e.Committed {
		return "[" + text + "]"
	}
	return " " + text
}

// remarks are the lines under the table, about whatever is out of the ordinary.
func (l *Lab) remarks(nodes []Node) string {
	var said strings.Builder
	if sides := l.describeSides(); sides != "whole" {
		fmt.Fprintf(&said, "the network is %s\n", sides)
	}
	for _, n := range nodes {
		if len(n.Voters) > 0 && len(n.Voters) < len(nodes) {
			fmt.Fprintf(&said, "%s takes the members to be %s\n", n.Name, strings.Join(n.Voters, ","))
		}
	}
	for _, violation := range l.safety.violations {
		fmt.Fprintf(&said, "SAFETY BROKEN. %s\n", violation)
	}
	return said.String()
}

func (l *Lab) describeSides() string {
	var sides []int
	var groups []string
	for _, n := range l.nodes {
		if i := slices.Index(sides, n.side); i >= 0 {
			groups[i] += "," + n.String()
		} else {
			sides, groups = append(sides, n.side), append(groups, n.String())
		}
	}
	if len(groups) == 1 {
		return "whole"
	}
	return "split: " + strings.Join(groups, " | ")
}

func (l *Lab) listMessages([]string) (string, error) {
	if len(l.network.inFlight) == 0 {
		return "nothing is in flight\n", nil
	}
	rows := [][]string{{"ID", "FROM", "TO", "MESSAGE"}}
	for _, m := range l.describeMessages() {
		rows = append(rows, []string{strconv.Itoa(m.ID), m.From, m.To, m.Text})
	}
	return table(rows), nil
}

func (l *Lab) help([]string) (string, error) {
	var rows [][]string
	for _, c := range commands {
		rows = append(rows, []string{c.name + " " + c.args, c.help})
	}
	return table(rows) + `A NODE is n1, n2 and so on, leader or follower.
In a log, 2:x is the word x from term 2, [2:x] is committed, and ~ is in a snapshot.
`, nil
}

func table(rows [][]string) string {
	var padded, trimmed strings.Builder
	columns := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	must(columns.Flush())
	for line := range strings.Lines(padded.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

package raftlab

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxNodes = 9

// Config describes how a lab starts.
type Config struct {
	// Nodes is how many there are, from 1 to 9. Zero means 3.
	Nodes int
	// Seed decides every election timeout.
	Seed uint64
}

// A Lab is a Raft cluster that moves only when told to. It is not safe for concurrent use.
type Lab struct {
	config   Config
	script   []string // the commands that changed it
	timeouts *rand.Rand

	now         int
	preVote     bool
	checkQuorum bool
	nodes       []*node // n1 first
	network     network
	safety      safety
	events      []Event
}

// New returns a lab at tick 0, with every node a follower, and PreVote and CheckQuorum on as in etcd.
func New(config Config) (*Lab, error) {
	if config.Nodes = cmp.Or(config.Nodes, 3); config.Nodes < 1 || config.Nodes > maxNodes {
		return nil, fmt.Errorf("a lab has 1 to %d nodes, not %d", maxNodes, config.Nodes)
	}
	l := &Lab{}
	l.reset(config)
	return l, nil
}

func (l *Lab) reset(config Config) {
	*l = Lab{config: config, timeouts: rand.New(rand.NewPCG(config.Seed, 0)), preVote: true, checkQuorum: true}
	l.safety = newSafety(func(violation string) { l.note(nil, "SAFETY BROKEN. %s", violation) })
	for range config.Nodes {
		l.addNode()
	}
}

// Do runs one line of a script and returns what the lab has to say, in whole lines. The command help lists
// the others. Semicolons separate commands, and # starts a comment. A command that fails changes nothing.
func (l *Lab) Do(line string) (string, error) {
	var said strings.Builder
	known := len(l.script)
	line, _, _ = strings.Cut(line, "#")
	for text := range strings.SplitSeq(line, ";") {
		if words := strings.Fields(text); len(words) > 0 {
			answer, err := l.perform(words)
			if err != nil {
				return said.String(), err
			}
			said.WriteString(answer)
		}
	}
	if said.Len() == 0 && len(l.script) > known {
		return narrate([]Event{{Tick: l.now, Text: "nothing of note"}}), nil
	}
	return said.String(), nil
}

// Play runs a script up to its first mistake, and writes each command with its answer.
func (l *Lab) Play(script io.Reader, transcript io.Writer) error {
	lines := bufio.NewScanner(transform.NewReader(script, unicode.BOMOverride(transform.Nop)))
	number := 1
	for ; lines.Scan(); number++ {
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if err := l.playLine(line, transcript); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return nil
}

func (l *Lab) playLine(line string, transcript io.Writer) error {
	line, _, _ = strings.Cut(line, "#")
	if line = strings.Join(strings.Fields(line), " "); line == "" {
		return nil
	}
	said, err := l.Do(line)
	if err == nil {
		_, err = fmt.Fprintf(transcript, "> %s\n%s", line, said)
	}
	return err
}

// note records an event, of one node or else of the whole lab. The caller may add to it, until the next.
func (l *Lab) note(n *node, format string, args ...any) *Event {
	event := Event{Tick: l.now, Text: fmt.Sprintf(format, args...)}
	if n != nil {
		event.Node = n.String()
		event.Text = event.Node + " " + event.Text
	}
	l.events = append(l.events, event)
	return &l.events[len(l.events)-1]
}

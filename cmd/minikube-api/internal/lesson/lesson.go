package lesson

import (
	"fmt"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

// A Lesson is a parsed page.
type Lesson struct {
	Path    string // names the lesson in messages
	Dir     string // the folder that it was read from, if it is a file
	Title   string
	Chapter string
	Order   int
	// About holds the keys of the front matter that only describe the lesson, such as author.
	About map[string][]string

	noCluster bool
	flags     []flag
	options   host.Options
	parts     []part
	source    source
}

// A flag is a line of front matter that configures the cluster.
type flag struct {
	line        int
	name, value string
}

// A part is a stretch of prose, then the file or the commands of the fence that ends it, if any.
type part struct {
	prose    string
	file     *file
	commands []*command
	hidden   bool // the commands are plumbing, which runs unseen
}

func (p part) isStep() bool { return len(p.commands) > 0 && !p.hidden }

type file struct {
	line          int
	name, content string
}

type command struct {
	line    int
	text    string
	retry   bool
	timeout time.Duration
	// urgent is true if it races a clock that the command before it started, so that no pause may come between them.
	urgent bool

	want expectation
	// The expectation was read from the lines from wantStart up to, not including, wantEnd.
	wantStart, wantEnd int
	// margin precedes each line of a fence that is in a list or a quotation.
	margin string
}

// An Error is a mistake in a lesson, or a step that failed, with its place.
type Error struct {
	Path    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	return printable(fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message))
}

func (l *Lesson) errorf(line int, format string, args ...any) error {
	return &Error{Path: l.Path, Line: line, Message: fmt.Sprintf(format, args...)}
}

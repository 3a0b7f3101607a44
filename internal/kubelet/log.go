package kubelet

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

const (
	maxScriptedLines = 1000
	maxProcessLines  = 10_000
	maxLogBytes      = 1 << 20
	maxLineBytes     = 16 << 10 // a longer line is kept in pieces
)

// A log is the latest output of one run. It has its own lock, so that a talkative process holds up nothing else.
type log struct {
	maxLines int // set before the first process writes

	mu      sync.Mutex
	lines   []line // only the last may grow
	dropped int    // lines gone from the front
	size    int
	closed  bool
	shown   position // how far anybody has read
	changed broadcast.Signal
}

type line struct {
	at      time.Time
	text    []byte // with its newline, once that has been written
	stderr  bool
	resumed bool // it is the rest of a line whose start has been read
}

// A position is a place in a log. Lines are counted from the first that was ever written.
type position struct{ line, offset int }

func (l *log) write(at time.Time, stderr bool, data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(data) > 0 && !l.closed {
		if n := len(l.lines); n == 0 || !l.lines[n-1].open() || l.lines[n-1].stderr != stderr {
			l.lines = append(l.lines, line{at: at, stderr: stderr})
		}
		last := &l.lines[len(l.lines)-1]
		piece := data[:min(len(data), maxLineBytes-len(last.text))]
		if end := bytes.IndexByte(piece, '\n'); end >= 0 {
			piece = piece[:end+1]
		}
		last.text, data, l.size = append(last.text, piece...), data[len(piece):], l.size+len(piece)
		for len(l.lines) > l.maxLines || l.size > maxLogBytes {
			l.size -= len(l.lines[0].text)
			l.lines[0], l.lines, l.dropped = line{}, l.lines[1:], l.dropped+1
		}
	}
	l.changed.Notify()
}

func (l line) open() bool {
	return len(l.text) < maxLineBytes && !bytes.HasSuffix(l.text, []byte("\n"))
}

func (l *log) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.changed.Notify()
}

// read returns what follows a position, the position after that, and whether nothing more will come.
func (l *log) read(from position) (lines []line, next position, closed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if from.line < l.dropped {
		from = position{line: l.dropped}
	}
	lines = slices.Clone(l.lines[from.line-l.dropped:])
	if len(lines) > 0 && from.offset > 0 {
		lines[0].text, lines[0].resumed = lines[0].text[from.offset:], true
	}
	l.shown = l.endLocked()
	return lines, l.shown, l.closed
}

func (l *log) endLocked() position {
	if n := len(l.lines); n > 0 && l.lines[n-1].open() {
		return position{l.dropped + n - 1, len(l.lines[n-1].text)}
	}
	return position{line: l.dropped + len(l.lines)}
}

// tail returns the position of the last n lines.
func (l *log) tail(n int) position {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n == 0 {
		return l.endLocked()
	}
	return position{line: l.dropped + max(0, len(l.lines)-n)}
}

// since returns the position of the first line that is not older than t.
func (l *log) since(t time.Time) position {
	l.mu.Lock()
	defer l.mu.Unlock()
	older, _ := slices.BinarySearchFunc(l.lines, t, func(l line, t time.Time) int { return l.at.Compare(t) })
	return position{line: l.dropped + older}
}

// unread returns the position of what nobody has been shown yet.
func (l *log) unread() position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.shown
}

// follow passes on what comes after a position, until the log is closed, or done is, or show says to stop.
func (l *log) follow(done <-chan struct{}, from position, show func([]line) bool) {
	for {
		changed := l.changed.Next()
		lines, next, closed := l.read(from)
		if from = next; !show(lines) || closed {
			return
		}
		select {
		case <-changed:
		case <-done:
			return
		}
	}
}

// writer returns a process's standard output or error.
func (l *log) writer(c clock, stderr bool) io.Writer { return logWriter{l, c, stderr} }

type logWriter struct {
	log    *log
	clock  clock
	stderr bool
}

func (w logWriter) Write(data []byte) (int, error) {
	w.log.write(w.clock.Now(), w.stderr, data)
	return len(data), nil
}

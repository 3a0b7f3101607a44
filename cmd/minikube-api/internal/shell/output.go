package shell

import (
	"bytes"
	"errors"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const maxOutputBytes = 4 << 20

var errTooMuchOutput = errors.New("printed more than 4 MiB")

// An output collects what one command prints, as lines. The programs of a pipeline write at once.
type output struct {
	show     func(string)
	overflow func(error)

	mu      sync.Mutex
	lines   []string
	partial []byte
	size    int
	closed  bool
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return len(data), nil // from a background job
	}
	if o.size += len(data); o.size > maxOutputBytes {
		o.overflow(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	for piece := range bytes.Lines(data) {
		if o.partial = append(o.partial, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			o.endLine()
		}
	}
	return len(data), nil
}

func (o *output) endLine() {
	line := Printable(strings.TrimRight(string(o.partial), " \t\r\n"))
	o.lines, o.partial = append(o.lines, line), o.partial[:0]
	o.show(line)
}

func (o *output) close() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partial) > 0 {
		o.endLine()
	}
	o.closed = true
	return o.lines
}

// Printable drops colours, and makes visible whatever else could act on a terminal.
func Printable(text string) string {
	return terminal.Text(ansi.Strip(strings.ToValidUTF8(text, "\ufffd")))
}

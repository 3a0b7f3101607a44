package explore

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

const (
	linesBefore, linesAfter = 3, 8
	outputBytes             = 8 << 10
	outputLines             = 15
)

// A journal is a run's writes and turning points, in order.
type journal struct {
	lines []string
	fault int // the index of the line at which the fault began
}

// add says a line only once, if it is repeated at once.
func (j *journal) add(line string) {
	if len(j.lines) == 0 || j.lines[len(j.lines)-1] != line {
		j.lines = append(j.lines, line)
	}
}

// mark adds the line at which the fault begins.
func (j *journal) mark(line string) {
	j.fault, j.lines = len(j.lines), append(j.lines, line)
}

// excerpt is the lines around the fault.
func (j *journal) excerpt() []string {
	lines := slices.Clone(j.lines[max(0, j.fault-linesBefore):min(len(j.lines), j.fault+linesAfter+1)])
	if more := len(j.lines) - j.fault - linesAfter - 1; more > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more)", more))
	}
	return lines
}

func describe(by actor, r audit.Request, changed []string) string {
	who := map[actor]string{workload: "workload", controller: "controller"}[by]
	return fmt.Sprintf("%-10s  %s %s %s%s", who, r.Verb, path.Join(r.Resource, r.Subresource), path.Join(r.Namespace, r.Name), brief(changed))
}

// A tail keeps the end of a controller's output.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-outputBytes):]
	return len(data), nil
}

// lines returns the last few or, of a Go program that has panicked, the first of its report.
func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
	if text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	from := max(0, len(lines)-outputLines)
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "panic: ") }); i >= 0 {
		from = min(from, i)
	}
	return lines[from:min(len(lines), from+outputLines)]
}

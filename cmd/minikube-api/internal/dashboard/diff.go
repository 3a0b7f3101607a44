package dashboard

import (
	"fmt"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// Texts are compared whole, and cut only to be shown.
const (
	shownLines      = 2000
	shownLineLength = 2000
	contextLines    = 2
	contextBytes    = 40
)

func split(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// shorten makes lines fit to show. A long one loses its middle.
func shorten(lines []string) []string {
	lines, more := first(lines, shownLines)
	shown := make([]string, len(lines))
	for i, line := range lines {
		if cut := len(line) - shownLineLength; cut > 0 {
			line = fmt.Sprintf("%s… (%d bytes) …%s", line[:shownLineLength/2], cut, line[len(line)-shownLineLength/2:])
		}
		shown[i] = terminal.Text(strings.ToValidUTF8(line, ""))
	}
	if more > 0 {
		shown = append(shown, fmt.Sprintf(" … and %d more lines", more))
	}
	return shown
}

// diff returns lines that begin with a space, + or -, and a lone @ for each stretch that it skips.
func diff(before, after []string) []string {
	var lines []string
	mark := func(sign string, texts, others []string) {
		for i, text := range texts {
			if i < len(others) && max(len(text), len(others[i])) > shownLineLength {
				text = whereItDiffers(text, others[i])
			}
			lines = append(lines, sign+text)
		}
	}
	// The matcher takes quadratic time, and most changes are in one place.
	head, tail := alikeAtEnds(before, after, contextLines)
	before, after = before[head:len(before)-tail], after[head:len(after)-tail]
	for i, hunk := range difflib.NewMatcher(before, after).GetGroupedOpCodes(contextLines) {
		if i > 0 {
			lines = append(lines, "@")
		}
		for _, op := range hunk {
			if old, changed := before[op.I1:op.I2], after[op.J1:op.J2]; op.Tag == 'e' {
				mark(" ", old, nil)
			} else {
				mark("-", old, changed)
				mark("+", changed, old)
			}
		}
	}
	return shorten(lines)
}

// whereItDiffers leaves out most of what a line shares with another at either end, but for the field's name.
func whereItDiffers(line, other string) string {
	head, tail := alikeAtEnds([]byte(line), []byte(other), contextBytes)
	if tail > 0 {
		line = fmt.Sprintf("%s… (%d bytes)", line[:len(line)-tail], tail)
	}
	if head > contextBytes {
		line = fmt.Sprintf("%s… (%d bytes) …%s", line[:contextBytes], head-contextBytes, line[head:])
	}
	return line
}

// alikeAtEnds returns how much can be cut from the start and the end of both, so that some context is left.
func alikeAtEnds[T comparable](a, b []T, context int) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return max(head-context, 0), max(tail-context, 0)
}

package lesson

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const wildcard = "..."

// An outcome is what a command did.
type outcome struct {
	lines  []string
	status int
}

// An expectation is an outcome with wildcards. If it was not stated, any output will do.
type expectation struct {
	outcome
	stated bool
}

var statusLine = regexp.MustCompile(`^\s*\[(\d{1,3})\]$`)

func parseExpectation(lines []string) expectation {
	want := expectation{outcome: outcome{lines: lines}, stated: len(lines) > 0}
	if want.stated {
		if found := statusLine.FindStringSubmatch(lines[len(lines)-1]); found != nil {
			want.status, _ = strconv.Atoi(found[1])
			want.lines = lines[:len(lines)-1]
		}
	}
	return want
}

// transcript returns the outcome as a lesson would state it.
func (o outcome) transcript() []string {
	if last := len(o.lines) - 1; o.status != 0 || last < 0 || statusLine.MatchString(o.lines[last]) {
		return append(slices.Clone(o.lines), fmt.Sprintf("[%d]", o.status))
	}
	return o.lines
}

// described is what to tell someone whose command did not meet the expectation.
func (want expectation) described() []string {
	if !want.stated {
		return []string{"(any output, and success)"}
	}
	return want.transcript()
}

func (want expectation) metBy(got outcome) bool {
	return want.status == got.status && (!want.stated || matchLines(squeezeAll(want.lines), squeezeAll(got.lines)))
}

// squeeze leaves one space between words, since a table's gaps depend on its widest cell.
func squeeze(line string) string {
	return strings.Join(strings.Fields(printable(line)), " ")
}

func squeezeAll(lines []string) (squeezed []string) {
	for _, line := range lines {
		if line = squeeze(line); line != "" {
			squeezed = append(squeezed, line)
		}
	}
	return squeezed
}

// matchLines gives each wildcard line as few lines as it can, and one more whenever the rest fails.
func matchLines(patterns, lines []string) bool {
	p, retryP, retryL := 0, -1, 0
	for l := 0; l < len(lines); {
		switch {
		case p < len(patterns) && patterns[p] == wildcard:
			p++
			retryP, retryL = p, l
		case p < len(patterns) && matchLine(patterns[p], lines[l]):
			p, l = p+1, l+1
		case retryP < 0:
			return false
		default:
			retryL++
			p, l = retryP, retryL
		}
	}
	return !slices.ContainsFunc(patterns[p:], func(pattern string) bool { return pattern != wildcard })
}

func matchLine(pattern, line string) bool {
	if pattern == line {
		return true
	}
	pieces := strings.Split(pattern, wildcard)
	rest, ok := strings.CutPrefix(line, pieces[0])
	if !ok || len(pieces) == 1 {
		return false
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}

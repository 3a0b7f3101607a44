package lesson

import (
	"slices"
	"strings"
)

// updated returns the lesson's file with new outcomes under some commands, and the rest as it was.
func (l *Lesson) updated(outcomes map[*command]outcome) []byte {
	page, authored := l.source, l.authored()
	page.lines = slices.Clone(page.lines)
	// From the bottom up, so that the commands still to do keep their line numbers.
	for _, c := range slices.Backward(l.commands()) {
		got, ok := outcomes[c]
		if !ok {
			continue
		}
		var lines []string
		for _, line := range (outcome{lines: c.restate(got.lines, authored), status: got.status}).transcript() {
			lines = append(lines, strings.TrimRight(c.margin+line, " \t"))
		}
		page.lines = slices.Replace(page.lines, c.wantStart-1, c.wantEnd-1, lines...)
	}
	return page.encode()
}

// restate turns output into expected lines, keeping the author's own where they still match.
func (c *command) restate(output []string, authored string) (lines []string) {
	old := c.want.lines
	if old != nil && matchLines(squeezeAll(old), squeezeAll(output)) {
		return old
	}
	for _, line := range output {
		i := slices.IndexFunc(old, func(pattern string) bool {
			return squeeze(pattern) != wildcard && matchLine(squeeze(pattern), squeeze(line))
		})
		if i >= 0 {
			line, old = old[i], old[i+1:]
		}
		lines = append(lines, disarm(generalize(line, c, authored)))
	}
	return lines
}

// disarm hides behind a wildcard the start of a line that would be read as a command or a fence.
func disarm(line string) string {
	trimmed := strings.TrimSpace(line)
	if _, isCommand := cutPrompt(line); isCommand || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
		return wildcard + trimmed[1:]
	}
	return line
}

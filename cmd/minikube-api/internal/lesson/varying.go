package lesson

import (
	"regexp"
	"slices"
	"strings"
)

// generated is the alphabet of the endings that Kubernetes gives to names.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

// A variation is text that differs from run to run. It is the pattern's first group.
type variation struct {
	pattern *regexp.Regexp
	// doubtful is true if the same text could be the author's own, as the 100m of a request or the https of a name.
	doubtful bool
}

var variations = []variation{
	{pattern: regexp.MustCompile(`([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`), doubtful: true},
	{pattern: regexp.MustCompile(`(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?)`), doubtful: true},
	{pattern: regexp.MustCompile(`(\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d (?:[-+]\d{4}|GMT))`)},
	{pattern: regexp.MustCompile(`(?i)(?:resourceVersion|revision)(?:"\s?:\s?|=|: )"?(\d{2,})`)},
	{pattern: regexp.MustCompile(`127\.0\.0\.1:(\d{5})\b`), doubtful: true},
	{pattern: regexp.MustCompile(`\b(10\.(?:0|244)\.\d+\.\d+)\b`), doubtful: true},
	{pattern: regexp.MustCompile(`\d:(3\d{4})/(?:TCP|UDP)`), doubtful: true},
	{pattern: regexp.MustCompile(`minikube-api-(?:lesson|cluster|up)-(\d+)`)},
	// A Pod of a Deployment or a CronJob, and then any other generated name.
	{pattern: regexp.MustCompile(`\w-((?:` + generated + `{6,10}|\d{8})-` + generated + `{5})\b`), doubtful: true},
	{pattern: regexp.MustCompile(`\w[-=](` + generated + `{5}|` + generated + `{8,10}|\d{8})\b`), doubtful: true},
	// Ages: in words, and as a cell of a table.
	{pattern: regexp.MustCompile(`\(([\dhms]+) ago\)`)},
	{pattern: regexp.MustCompile(`\b([\dhms]+ \(x\d+ over [\dhms]+\))`)},
	{pattern: regexp.MustCompile(`^((?:\d+m)?\d+s)  `)},
	{pattern: regexp.MustCompile(`  ((?:\d+m)?\d+s)(?:  |$)`)},
	{pattern: regexp.MustCompile(`  (\d+[mhd](?:\d+[mh])?)(?:  |$)`), doubtful: true},
}

var (
	// A command that names a role gets whoever has it in this run.
	namesARole = regexp.MustCompile(`\b(leader|follower|standby)\b`)
	elected    = variation{pattern: regexp.MustCompile(`\b(?:etcd|manager)-(\d)\b`)}
)

// generalize puts a wildcard for whatever in a command's line of output would differ in another run.
func generalize(line string, c *command, authored string) string {
	all := variations
	if namesARole.MatchString(c.text) {
		all = append(slices.Clone(all), elected)
	}
	for _, v := range all {
		// Again and again, since two cells in a row share the gap between them.
		for before := ""; before != line; {
			before, line = line, v.hide(line, authored)
		}
	}
	return line
}

func (v variation) hide(line, authored string) string {
	for _, at := range slices.Backward(v.pattern.FindAllStringSubmatchIndex(line, -1)) {
		if !v.doubtful || !strings.Contains(authored, line[at[2]:at[3]]) {
			line = line[:at[2]] + wildcard + line[at[3]:]
		}
	}
	return line
}

// authored returns all that the lesson gives its shell.
func (l *Lesson) authored() string {
	var text strings.Builder
	for _, p := range l.parts {
		if p.file != nil {
			text.WriteString(p.file.content)
		}
		for _, c := range p.commands {
			text.WriteString(c.text + "\n")
		}
	}
	return text.String()
}

package programs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/regex"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func grep(p *userland.Process) int {
	line := flags.Parse(p, `e|regexp= E|extended-regexp F|fixed-strings i|ignore-case v|invert-match w|word-regexp x|line-regexp
		q|quiet c|count n|line-number o|only-matching l|files-with-matches h|no-filename r|recursive A|after-context=`)
	patterns, names := line.All("regexp"), line.Args
	if len(patterns) == 0 {
		patterns, names = line.Need(1).Args[:1], names[1:]
	}
	g := grepper{p: p, line: line, re: compilePatterns(p, line, patterns)}
	g.named = (len(names) > 1 || line.Has("recursive")) && !line.Has("no-filename")
	var status int
	if line.Has("recursive") {
		status = g.searchTrees(names)
	} else {
		status = eachInput(p, names, g.search)
	}
	switch {
	case status != 0:
		return max(status, 2)
	case g.found:
		return 0
	}
	return 1
}

func compilePatterns(p *userland.Process, line flags.Line, patterns []string) *regex.Regexp {
	var alternatives []string
	for pattern := range strings.SplitSeq(strings.Join(patterns, "\n"), "\n") {
		if line.Has("fixed-strings") || p.Name() == "fgrep" {
			pattern = regexp.QuoteMeta(pattern)
		} else if !line.Has("extended-regexp") && p.Name() != "egrep" {
			pattern = regex.FromBasic(pattern)
		}
		alternatives = append(alternatives, pattern)
	}
	expr := "(?:" + strings.Join(alternatives, "|") + ")"
	if line.Has("line-regexp") {
		expr = "^" + expr + "$"
	} else if line.Has("word-regexp") {
		expr = `\b` + expr + `\b`
	}
	if line.Has("ignore-case") {
		expr = "(?i)" + expr
	}
	re, err := regex.Compile(p, expr)
	if err != nil {
		p.Fatal(2, "bad regex: %v", err)
	}
	return re
}

type grepper struct {
	p     *userland.Process
	line  flags.Line
	re    *regex.Regexp
	named bool
	found bool
}

func (g *grepper) searchTrees(tops []string) (status int) {
	if len(tops) == 0 {
		tops = []string{"."}
	}
	walked := forEach(g.p, tops, func(top string) int {
		return walk(g.p, top, func(name string, info vfs.Info) bool {
			if info.Mode.IsRegular() {
				status = max(status, eachInput(g.p, []string{name}, g.search))
			}
			return true
		}, nil)
	})
	return max(status, walked)
}

func (g *grepper) search(name string, in userland.File) {
	p, number, count, contextEnd := g.p, 0, 0, 0
	for text := range lines(p, in) {
		text = strings.TrimSuffix(text, "\n")
		if number++; g.re.Match(text) == g.line.Has("invert-match") {
			if number <= contextEnd {
				g.show(name, number, "-", text)
			}
			continue
		}
		g.found, count = true, count+1
		switch {
		case g.line.Has("quiet"):
			p.Quit(0)
		case g.line.Has("files-with-matches"):
			p.Print(name + "\n")
			return
		case g.line.Has("count"):
		case g.line.Has("only-matching"):
			for _, at := range g.re.FindAll(text) {
				if at[0] < at[1] {
					g.show(name, number, ":", text[at[0]:at[1]])
				}
			}
		default:
			if g.line.Has("after-context") && count > 1 && number > contextEnd+1 {
				p.Print("--\n")
			}
			g.show(name, number, ":", text)
			contextEnd = number + g.line.Int("after-context", 0)
		}
	}
	if g.line.Has("count") {
		g.show(name, 0, ":", strconv.Itoa(count))
	}
}

func (g *grepper) show(name string, number int, separator, text string) {
	if g.line.Has("line-number") && number > 0 {
		text = strconv.Itoa(number) + separator + text
	}
	if g.named {
		text = name + separator + text
	}
	g.p.Print(text + "\n")
}

package programs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/regex"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// An edit is one of sed's commands s, d and p, with at most one address.
type edit struct {
	verb        byte
	lineNumber  int
	address     *regex.Regexp
	pattern     *regex.Regexp
	replacement string
	modifiers   string
}

func sed(p *userland.Process) int {
	line := flags.Parse(p, "e|expression= n|quiet i|in-place E r")
	scripts, names := line.All("expression"), line.Args
	if len(scripts) == 0 {
		scripts, names = line.Need(1).Args[:1], names[1:]
	}
	parser := sedParser{p: p, rest: strings.Join(scripts, "\n"), extended: line.Has("E") || line.Has("r")}
	edits, number := parser.parse(), 0
	return eachInput(p, names, func(name string, in userland.File) {
		emit := p.Print
		var edited strings.Builder
		if line.Has("in-place") {
			number = 0
			emit = func(text string) { p.Allocate(len(text)); edited.WriteString(text) }
		}
		for text := range lines(p, in) {
			number++
			if text, kept := applyEdits(p, edits, number, text, emit); kept && !line.Has("quiet") {
				emit(text)
			}
		}
		if !line.Has("in-place") {
			return
		}
		if err := p.WriteFile(name, edited.String(), vfs.Replacing); err != nil {
			p.Quit(cannot(p, "edit", name, err))
		}
	})
}

func applyEdits(p *userland.Process, edits []edit, number int, line string, emit func(string)) (string, bool) {
	text := strings.TrimSuffix(line, "\n")
	newline := line[len(text):]
	for _, e := range edits {
		switch {
		case e.lineNumber != 0 && e.lineNumber != number || e.address != nil && !e.address.Match(text):
		case e.verb == 'd':
			return "", false
		case e.verb == 'p':
			emit(text + "\n")
		case e.pattern.Match(text):
			if text = e.substitute(p, text); strings.Contains(e.modifiers, "p") {
				emit(text + "\n")
			}
		}
	}
	return text + newline, true
}

var replacementEscape = regexp.MustCompile(`(?s)\\.|&`)

func (e edit) substitute(p *userland.Process, text string) string {
	var out strings.Builder
	done, held := 0, 0
	defer func() { p.Free(held) }()
	counted := func(s string) string {
		held += len(s)
		p.Allocate(len(s))
		return s
	}
	for _, at := range e.pattern.FindAll(text) {
		out.WriteString(text[done:at[0]] + replacementEscape.ReplaceAllStringFunc(counted(e.replacement), func(escape string) string {
			group, err := strconv.Atoi(cmp.Or(escape[1:], "0"))
			switch {
			case err != nil:
				return strings.NewReplacer("n", "\n", "t", "\t").Replace(escape[1:])
			case 2*group < len(at) && at[2*group] >= 0:
				return counted(text[at[2*group]:at[2*group+1]])
			}
			return ""
		}))
		if done = at[1]; !strings.Contains(e.modifiers, "g") {
			break
		}
	}
	return out.String() + text[done:]
}

type sedParser struct {
	p        *userland.Process
	rest     string
	extended bool
}

func (s *sedParser) parse() (edits []edit) {
	for script := s.rest; ; {
		if s.take("; \n"); s.rest == "" {
			return edits
		}
		var e edit
		if digits := s.take("0123456789"); digits != "" {
			e.lineNumber = flags.Int(s.p, digits)
		} else if s.take("/") == "/" {
			e.address = s.compile(s.until('/'))
		}
		if s.take(" "); s.rest != "" {
			e.verb, s.rest = s.rest[0], s.rest[1:]
		}
		if e.verb == 's' && s.rest != "" {
			delimiter := s.rest[0]
			s.rest = s.rest[1:]
			e.pattern = s.compile(s.until(delimiter))
			e.replacement = s.until(delimiter)
			e.modifiers = s.take("gp")
		}
		if e.pattern == nil && e.verb != 'd' && e.verb != 'p' || s.rest != "" && s.take("; \n") == "" || len(edits) > 100 {
			s.p.Refuse("with the script " + script)
		}
		edits = append(edits, e)
	}
}

// take consumes any run of the given characters.
func (s *sedParser) take(set string) string {
	rest := strings.TrimLeft(s.rest, set)
	taken := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return taken
}

func (s *sedParser) until(delimiter byte) string {
	for i := 0; i < len(s.rest); i++ {
		switch s.rest[i] {
		case '\\':
			i++
		case delimiter:
			part := s.rest[:i]
			s.rest = s.rest[i+1:]
			return strings.ReplaceAll(part, `\`+string(delimiter), string(delimiter))
		}
	}
	s.p.Fatal(1, "unmatched '%c'", delimiter)
	return ""
}

func (s *sedParser) compile(expr string) *regex.Regexp {
	if !s.extended {
		expr = regex.FromBasic(expr)
	}
	re, err := regex.Compile(s.p, expr)
	if err != nil {
		s.p.Fatal(1, "bad regex: %v", err)
	}
	return re
}

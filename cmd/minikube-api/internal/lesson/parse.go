package lesson

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

const (
	defaultTimeout  = time.Minute
	maxCommandLines = 500
)

// Parse reads a lesson, and checks all that can be checked without running it.
func Parse(path string, data []byte) (l *Lesson, err error) {
	l = &Lesson{Path: path, About: map[string][]string{}}
	if err := l.decode(data); err != nil {
		return nil, err
	}
	lines := l.source.tidy()
	if err := l.cutFrontMatter(lines); err != nil {
		return nil, err
	}
	if l.options, err = l.clusterOptions(); err != nil {
		return nil, err
	}
	shown := 0 // lines that are in a part
	for _, f := range fences(lines) {
		p, err := l.parseFence(f, lines)
		if err != nil {
			return nil, err
		}
		if p.file != nil || p.commands != nil {
			p.prose = strings.Join(lines[shown:f.line-1], "\n")
			l.parts, shown = append(l.parts, p), f.line+len(f.body)+1
		}
	}
	l.parts = append(l.parts, part{prose: strings.Join(lines[shown:], "\n")})
	if len(l.commands()) == 0 {
		return nil, l.errorf(1, "there is no command to run; commands start with \"$ \", in a fence marked ```console")
	}
	return l, nil
}

func (l *Lesson) commands() (all []*command) {
	for _, p := range l.parts {
		all = append(all, p.commands...)
	}
	return all
}

// A fence is a block of code, with the words that follow its opening backticks, or one empty word.
type fence struct {
	line  int
	words []string
	body  []string
}

func fences(lines []string) (found []fence) {
	page := []byte(strings.Join(lines, "\n") + "\n")
	line, counted := 1, 0
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(page)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := node.(*ast.FencedCodeBlock); ok && entering {
			line += bytes.Count(page[counted:block.Pos()], []byte("\n"))
			counted = block.Pos()
			f := fence{line: line, words: []string{""}, body: codeLines(block, page)}
			if block.Info != nil {
				f.words = strings.Split(squeeze(string(block.Info.Value(page))), " ")
			}
			found = append(found, f)
		}
		return ast.WalkContinue, nil
	})
	return found
}

func codeLines(block ast.Node, page []byte) (lines []string) {
	for line := range strings.Lines(string(block.Lines().Value(page))) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// parseFence returns an empty part for a fence that is only shown.
func (l *Lesson) parseFence(f fence, lines []string) (p part, err error) {
	console := strings.EqualFold(f.words[0], "console")
	name, isFile := strings.CutPrefix(f.words[len(f.words)-1], "file=")
	switch {
	case !console && !isFile:
		return p, l.checkShownFence(f)
	case !closed(f, lines):
		return p, l.errorf(f.line, "this fence is never closed")
	case console:
		p.commands, err = l.parseConsole(f, marginOf(lines[f.line+len(f.body)]))
		p.hidden = slices.Contains(f.words, "hidden")
	case !filepath.IsLocal(name):
		err = l.errorf(f.line, "file=%s must name a file within the lesson's folder", name)
	default:
		p.file = &file{line: f.line, name: name, content: strings.Join(f.body, "\n") + "\n"}
	}
	return p, err
}

// checkShownFence refuses a fence that looks meant to act, since skipping it would pass in silence.
func (l *Lesson) checkShownFence(f fence) error {
	if len(f.body) > 0 && strings.HasPrefix(f.body[0], "$ ") && f.words[0] != "text" {
		return l.errorf(f.line, "this fence has commands but is marked %q; mark it console to run them, or text to only show them", f.words[0])
	}
	if strings.Contains(strings.Join(f.words, ""), "file=") {
		return l.errorf(f.line, "write file=NAME last, with no spaces in it")
	}
	return nil
}

func closed(f fence, lines []string) bool {
	end := f.line + len(f.body)
	if end >= len(lines) {
		return false
	}
	rest := strings.TrimPrefix(lines[end], marginOf(lines[end]))
	return strings.HasPrefix(rest, "```") || strings.HasPrefix(rest, "~~~")
}

func marginOf(line string) string {
	return strings.TrimSuffix(line, strings.TrimLeft(line, " \t>"))
}

func (l *Lesson) parseConsole(f fence, margin string) (commands []*command, err error) {
	model := command{timeout: defaultTimeout, margin: margin}
	if err := l.parseOptions(f, &model); err != nil {
		return nil, err
	}
	for i := 0; i < len(f.body); {
		if f.body[i] == "" {
			i++
			continue
		}
		c := model
		c.line, c.urgent = f.line+1+i, model.urgent && commands != nil
		if err := l.parseCommand(&c, f.body[i:]); err != nil {
			return nil, err
		}
		commands, i = append(commands, &c), i+c.wantEnd-c.line
	}
	if commands == nil {
		return nil, l.errorf(f.line, "this console fence has no command")
	}
	return commands, nil
}

func (l *Lesson) parseOptions(f fence, c *command) (err error) {
	for _, option := range f.words[1:] {
		limit, isTimeout := strings.CutPrefix(option, "timeout=")
		switch {
		case option == "retry":
			c.retry = true
		case option == "together":
			c.urgent = true
		case option == "hidden":
		case !isTimeout:
			return l.errorf(f.line, "unknown option %q; a console fence takes retry, together, hidden and timeout=30s", option)
		default:
			if c.timeout, err = time.ParseDuration(limit); err != nil || c.timeout <= 0 {
				return l.errorf(f.line, "timeout must be a duration like 30s or 2m, not %q", limit)
			}
		}
	}
	return nil
}

// cutPrompt also takes the no-break space that a command copied from a web page may have.
func cutPrompt(line string) (string, bool) {
	rest, ok := strings.CutPrefix(line, "$")
	command := strings.TrimLeft(rest, " \t\u00a0")
	return command, ok && command != rest
}

// parseCommand reads the command that starts the lines, and the expectation under it.
func (l *Lesson) parseCommand(c *command, lines []string) error {
	var ok bool
	if c.text, ok = cutPrompt(lines[0]); !ok {
		return l.errorf(c.line, "expected a command, which starts with \"$ \", but found %q", lines[0])
	}
	used := 1
	script, err := shell.Parse(c.text)
	for ; shell.Unfinished(c.text, err) && used < len(lines); used++ {
		if used == maxCommandLines {
			return l.errorf(c.line, "this command goes on for more than %d lines; put long text in a file= fence", used)
		}
		c.text += "\n" + lines[used]
		script, err = shell.Parse(c.text)
	}
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		return l.errorf(c.line+int(mistake.Pos.Line())-1, "%s", mistake.Text)
	} else if err != nil {
		return l.errorf(c.line, "%v", err)
	}
	if len(script.Stmts) == 0 {
		return l.errorf(c.line, "there is no command after the $")
	}
	end := used
	for i := used; i < len(lines); i++ {
		if _, next := cutPrompt(lines[i]); next {
			break
		} else if lines[i] != "" {
			end = i + 1
		}
	}
	c.want, c.wantStart, c.wantEnd = parseExpectation(lines[used:end]), c.line+used, c.line+end
	return nil
}

package lesson

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

// A Section is a stretch of a lesson that can be shown or played by itself, as the parts of a challenge are.
type Section struct {
	Title string
	Line  int // of its heading

	lesson *Lesson
	lines  []string
	first  int // the number of lines[0]
}

// Body is all of a lesson but its front matter.
func (l *Lesson) Body() Section {
	lines := l.source.tidy()
	_ = (&Lesson{About: map[string][]string{}}).cutFrontMatter(lines) // Parse has tried it.
	return Section{Line: 1, lesson: l, lines: lines, first: 1}
}

// Cluster returns what the front matter asks for, or false if that is no cluster.
func (l *Lesson) Cluster() (host.Options, bool) { return l.options, !l.noCluster }

// Split cuts a section at the headings of one level. The lead is what comes before the first.
func (s Section) Split(level int) (lead Section, rest []Section) {
	page, document := s.document()
	all := []Section{s}
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok && heading.Level == level {
			height := 1
			if page[heading.Pos()] != '#' {
				height += heading.Lines().Len() // It is underlined.
			}
			all = s.cut(all, page, heading, height)
			all[len(all)-1].Title = squeeze(string(heading.Lines().Value(page)))
		}
	}
	return all[0], all[1:]
}

// Items cuts a section at each item of its lists.
func (s Section) Items() (lead Section, items []Section) {
	page, document := s.document()
	all := []Section{s}
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		for item := node.FirstChild(); item != nil && item.Kind() == ast.KindListItem; item = item.NextSibling() {
			all = s.cut(all, page, item, 0)
		}
	}
	return all[0], all[1:]
}

func (s Section) document() ([]byte, ast.Node) {
	page := []byte(strings.Join(s.lines, "\n") + "\n")
	return page, goldmark.DefaultParser().Parse(text.NewReader(page))
}

// cut ends the last of the pieces at a node, and adds one that starts some lines below it.
func (s Section) cut(pieces []Section, page []byte, at ast.Node, skip int) []Section {
	last := &pieces[len(pieces)-1]
	i := bytes.Count(page[:at.Pos()], []byte("\n"))
	last.lines = last.lines[:s.first+i-last.first]
	return append(pieces, Section{Line: s.first + i, lesson: s.lesson, lines: s.lines[i+skip:], first: s.first + i + skip})
}

// parts returns the section's files and commands, without their prose.
func (s Section) parts() (parts []part) {
	holds := func(line int) bool { return s.first <= line && line < s.first+len(s.lines) }
	for _, p := range s.lesson.parts {
		if p.file != nil && holds(p.file.line) || p.commands != nil && holds(p.commands[0].line) {
			p.prose = ""
			parts = append(parts, p)
		}
	}
	return parts
}

// HasCommands reports whether there is a console fence in the section.
func (s Section) HasCommands() bool {
	return slices.ContainsFunc(s.parts(), func(p part) bool { return p.commands != nil })
}

// Markdown is the section's text, in which each file has its name above it.
func (s Section) Markdown() string {
	lines := slices.Clone(s.lines)
	for _, p := range s.parts() {
		if p.file != nil {
			opening := &lines[p.file.line-s.first]
			margin := marginOf(*opening)
			*opening = margin + "\n" + margin + "`" + p.file.name + "`\n" + *opening
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Opening is the section's text as far as its first fence.
func (s Section) Opening() string {
	lines := s.lines
	if found := fences(lines); found != nil {
		lines = lines[:found[0].line-1]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Play writes the section's files and runs its commands, unseen, until one does not do what it should.
func (s Section) Play(ctx context.Context, sh *shell.Shell) error {
	unseen := &session{Runner: &Runner{Out: io.Discard}, lesson: s.lesson, display: newDisplay(io.Discard), shell: sh}
	for _, p := range s.parts() {
		if err := unseen.playPart(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// Errorf reports a mistake at the section's heading.
func (s Section) Errorf(format string, args ...any) error {
	return s.lesson.errorf(s.Line, format, args...)
}

// Show lays out Markdown as a lesson's text is, under a title if there is one.
func Show(out io.Writer, title, markdown string) {
	d := newDisplay(out)
	d.title(title)
	d.prose(markdown)
}

// ShowMark prints a claim as passed or failed, with some Markdown indented under it.
func ShowMark(out io.Writer, passed bool, claim, remark string) {
	d := newDisplay(out)
	mark := paint(d.bad, "FAIL ")
	if passed {
		mark = paint(d.good, "PASS ")
	}
	const margin = "     "
	var laidOut strings.Builder
	d.out, d.width = &laidOut, d.width-len(margin)
	d.prose(claim)
	d.prose(remark)
	_, _ = io.WriteString(out, hang(mark, margin, strings.ReplaceAll(laidOut.String(), "\n\n", "\n")))
}

// Tidy returns text as a lesson is read: in UTF-8, with plain line endings and no trailing spaces.
func Tidy(path string, data []byte) (string, error) {
	l := &Lesson{Path: path}
	err := l.decode(data)
	return strings.Join(l.source.tidy(), "\n"), err
}

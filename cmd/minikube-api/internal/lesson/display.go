package lesson

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	maxWidth = 96
	indent   = "    "
)

// A display lays out a lesson: in colour on a terminal, and as plain text anywhere else.
type display struct {
	out      io.Writer
	terminal bool
	width    int

	heading, strong, emphasis, code, faint, good, bad lipgloss.Style
}

func newDisplay(out io.Writer) *display {
	plain := lipgloss.NewRenderer(out).NewStyle().TabWidth(lipgloss.NoTabConversion)
	d := &display{
		out:      out,
		width:    maxWidth,
		heading:  plain.Bold(true).Foreground(lipgloss.Color("5")),
		strong:   plain.Bold(true),
		emphasis: plain.Italic(true),
		code:     plain.Foreground(lipgloss.Color("6")),
		faint:    plain.Faint(true),
		good:     plain.Foreground(lipgloss.Color("2")),
		bad:      plain.Foreground(lipgloss.Color("1")),
	}
	if f, ok := out.(*os.File); ok {
		columns, _, err := term.GetSize(int(f.Fd()))
		if d.terminal = err == nil; columns > 0 {
			d.width = min(columns, maxWidth)
		}
	}
	return d
}

// paint styles each line by itself, since lipgloss would pad them all to the longest.
func paint(style lipgloss.Style, text string) string {
	lines := strings.Split(printable(text), "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return strings.Join(lines, "\n")
}

// hang puts first before the first line of a text, and rest before the others that are not empty.
func hang(first, rest, text string) string {
	lines := strings.Split(text, "\n")
	lines[0] = first + lines[0]
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = rest + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

func (d *display) paragraph(text string) {
	if text != "" {
		fmt.Fprintf(d.out, "%s\n\n", text)
	}
}

func (d *display) title(title string) {
	if title != "" {
		d.paragraph(paint(d.heading, title+"\n"+strings.Repeat("=", min(lipgloss.Width(title), d.width))))
	}
}

func (d *display) file(f *file) {
	bar := indent + paint(d.faint, "│ ")
	d.paragraph(indent + paint(d.strong, f.name) + "\n" + hang(bar, bar, printable(strings.TrimSuffix(f.content, "\n"))))
}

func (d *display) command(c *command) {
	fmt.Fprintln(d.out, hang(indent+paint(d.good, "$ "), indent, paint(d.strong, c.text)))
}

func (d *display) output(line string) {
	fmt.Fprintln(d.out, strings.TrimRight(indent+line, " "))
}

func (d *display) status(status int) {
	if status != 0 {
		d.output(paint(d.bad, fmt.Sprintf("[%d]", status)))
	}
}

// aside shows a passing remark on a terminal, in place of the last one. An empty one clears it.
func (d *display) aside(remark string) {
	if d.terminal {
		fmt.Fprint(d.out, "\r", ansi.EraseEntireLine, paint(d.faint, remark))
	}
}

// erasePrompt takes back the line on which the learner pressed Enter.
func (d *display) erasePrompt() {
	if d.terminal {
		fmt.Fprint(d.out, ansi.CursorUp(1), ansi.EraseEntireLine)
	}
}

func (d *display) verdict(r Result) {
	if r.Err == nil {
		fmt.Fprintf(d.out, "%s %s (%.1fs)\n", paint(d.good, "PASS"), printable(r.Name), r.Took.Seconds())
		return
	}
	fmt.Fprintf(d.out, "%s %s (%.1fs)\n%s\n", paint(d.bad, "FAIL"), printable(r.Name), r.Took.Seconds(), printable(r.Err.Error()))
}

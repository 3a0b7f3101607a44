package lesson

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

const (
	pageWidth = 80
	indent    = "    "
	overhang  = "  "
)

// A display lays out a lesson: in colour on a terminal, and as plain text anywhere else.
type display struct {
	out      io.Writer
	terminal bool
	// Prose is wrapped at width. What a command prints is folded at columns, of which a terminal may have more.
	width, columns int

	heading, strong, emphasis, code, faint, good, bad lipgloss.Style
}

func newDisplay(out io.Writer) *display {
	plain := lipgloss.NewRenderer(out).NewStyle().TabWidth(lipgloss.NoTabConversion)
	d := &display{
		out:      out,
		width:    pageWidth,
		columns:  pageWidth,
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
			d.width, d.columns = min(columns, pageWidth), columns
		}
	}
	return d
}

func printable(text string) string { return shell.Printable(text) }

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
	fmt.Fprintln(d.out, strings.TrimRight(hang(indent, indent+overhang, fold(line, d.columns-len(indent))), " "))
}

// fold breaks a line at a space where it can, and leaves room for an overhang before each further piece.
func fold(line string, width int) string {
	var folded strings.Builder
	for room := width; len(line) > room; room = width - len(overhang) {
		// No more is measured than could fit, since a line may have megabytes.
		piece := ansi.Truncate(line[:min(len(line), 2*utf8.UTFMax*max(room, 1))], max(room, 2), "")
		if len(piece) == len(line) || piece == "" || !strings.HasPrefix(line, piece) {
			break
		}
		if space := strings.LastIndexByte(line[:len(piece)+1], ' '); space > len(piece)/2 {
			piece = piece[:space]
		}
		folded.WriteString(strings.TrimRight(piece, " ") + "\n")
		line = strings.TrimLeft(line[len(piece):], " ")
	}
	return folded.String() + line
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
	what := fmt.Sprintf("%s (%.1fs)", printable(r.Name), r.Took.Seconds())
	switch {
	case r.Err != nil:
		fmt.Fprintf(d.out, "%s %s\n%s\n", paint(d.bad, "FAIL"), what, printable(r.Err.Error()))
	case r.Skipped != "":
		fmt.Fprintf(d.out, "%s %s: %s\n", paint(d.strong, "DONE"), what, printable(r.Skipped))
	default:
		fmt.Fprintf(d.out, "%s %s\n", paint(d.good, "PASS"), what)
	}
}

package lesson

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// prose is Markdown on its way to a display.
type prose struct {
	*display
	page []byte
}

func (d *display) prose(markdown string) {
	p := prose{display: d, page: []byte(printable(markdown) + "\n")}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(p.page))
	d.paragraph(p.blocks(document, d.width, "\n\n"))
}

func (p prose) blocks(parent ast.Node, width int, gap string) string {
	var blocks []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if block := p.block(node, width); block != "" {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, gap)
}

func (p prose) block(node ast.Node, width int) string {
	switch node := node.(type) {
	case *ast.Heading:
		title := ansi.Strip(p.inline(node))
		return paint(p.heading, title+"\n"+strings.Repeat("-", min(lipgloss.Width(title), p.width)))
	case *ast.Paragraph, *ast.TextBlock:
		return wrap(p.inline(node), width)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return hang(indent, indent, paint(p.code, strings.Join(codeLines(node, p.page), "\n")))
	case *ast.List:
		return p.blocks(node, width, "\n")
	case *ast.ListItem:
		marker := listMarker(node)
		return hang(marker, strings.Repeat(" ", len(marker)), p.blocks(node, width-len(marker), "\n"))
	case *ast.Blockquote:
		return hang("│ ", "│ ", p.blocks(node, width-2, "\n"))
	case *tables.Table:
		return p.table(node)
	}
	return ""
}

// wrap breaks lines at spaces only. The libraries also break at hyphens, which splits a --flag.
func wrap(text string, width int) string {
	var wrapped strings.Builder
	column := 0
	for word := range strings.FieldsSeq(text) {
		length := lipgloss.Width(word)
		if column > 0 && column+1+length > width {
			wrapped.WriteByte('\n')
			column = 0
		} else if column > 0 {
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(word)
		column += length
	}
	return wrapped.String()
}

func listMarker(item *ast.ListItem) string {
	list := item.Parent().(*ast.List)
	if !list.IsOrdered() {
		return "  - "
	}
	number := list.Start
	for before := item.PreviousSibling(); before != nil; before = before.PreviousSibling() {
		number++
	}
	return fmt.Sprintf("  %d. ", number)
}

func (p prose) table(table *tables.Table) string {
	var rows [][]string
	widths := make([]int, len(table.Alignments))
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := p.inline(cell)
			if rows == nil {
				content = paint(p.strong, content)
			}
			widths[len(cells)] = max(widths[len(cells)], lipgloss.Width(content))
			cells = append(cells, content)
		}
		rows = append(rows, cells)
	}
	lines := make([]string, len(rows))
	for i, cells := range rows {
		for column, cell := range cells {
			lines[i] += cell + strings.Repeat(" ", widths[column]+3-lipgloss.Width(cell))
		}
		lines[i] = strings.TrimRight(indent+lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

func (p prose) inline(parent ast.Node) string {
	var line strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		line.WriteString(p.span(node))
	}
	return line.String()
}

func (p prose) span(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		words := node.Value(p.page)
		if !node.IsRaw() {
			words = util.UnescapePunctuations(words)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			return string(words) + " "
		}
		return string(words)
	case *ast.CodeSpan:
		code := strings.ReplaceAll(p.inline(node), "\n", " ")
		if painted := paint(p.code, code); painted != code {
			return painted
		}
		return "`" + code + "`"
	case *ast.Emphasis:
		if node.Level > 1 {
			return paint(p.strong, p.inline(node))
		}
		return paint(p.emphasis, p.inline(node))
	case *ast.Link:
		return fmt.Sprintf("%s (%s)", p.inline(node), node.Destination)
	case *ast.AutoLink:
		return string(node.URL(p.page))
	case *ast.RawHTML:
		return string(node.Segments.Value(p.page))
	}
	return p.inline(node)
}

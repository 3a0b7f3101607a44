// Package terminal keeps other people's text from acting on the terminal that shows it.
//
// A name, a label or an error may hold escape sequences that move the cursor, retitle the window or reverse
// what follows. Here they become visible text, such as \x1b.
//
// Its counterpart is EscapeTerminal in k8s.io/cli-runtime/pkg/printers.
//
// Left out: colour and layout, which belong to whoever prints.
package terminal

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Text makes s safe to print, and keeps its lines and tabs.
func Text(s string) string { return escape(s, "\n\t") }

// Line makes s safe to print within one line, or one cell of a table.
func Line(s string) string { return escape(s, "") }

// Table prints rows in aligned columns, as kubectl does. The first row is the heading.
func Table(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func escape(s, kept string) string {
	var safe strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && !strings.ContainsRune(kept, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

package lesson

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSourceBytes = 1 << 20

// A source is a lesson's lines, with what it takes to save them the way that they came.
type source struct {
	lines   []string
	newline string
	marked  bool // by a byte-order mark
}

// Read parses the lesson in a file.
func Read(path string) (*Lesson, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSourceBytes+1))
	if err != nil {
		return nil, err
	}
	l, err := Parse(path, data)
	if err != nil {
		return nil, err
	}
	l.Dir, err = filepath.Abs(filepath.Dir(path))
	return l, err
}

func (l *Lesson) decode(data []byte) error {
	if len(data) > maxSourceBytes {
		return fmt.Errorf("%s: a lesson may be at most 1 MiB", l.Path)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("%s: %w", l.Path, err)
	}
	l.source = source{newline: "\n", marked: !bytes.Equal(decoded, data)}
	if bytes.Contains(decoded, []byte("\r\n")) {
		l.source.newline = "\r\n"
	}
	l.source.lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), "\n")
	for i, line := range l.source.lines {
		if strings.ToValidUTF8(line, "") != line || strings.Contains(line, "\x00") {
			return l.errorf(i+1, "this is not UTF-8 text; save the file as UTF-8")
		}
	}
	return nil
}

// tidy returns the lines without trailing spaces, which would undo a \ or hide a here-document's end.
func (s source) tidy() []string {
	lines := make([]string, len(s.lines))
	for i, line := range s.lines {
		lines[i] = strings.TrimRight(line, " \t\u00a0")
	}
	return lines
}

func (s source) encode() []byte {
	text := strings.Join(s.lines, s.newline)
	if s.marked {
		text = "\ufeff" + text
	}
	return []byte(text)
}

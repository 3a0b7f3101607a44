package userland

import (
	"strings"
	"unicode/utf8"
)

const (
	keyInterrupt = 'C' - '@'
	keyEndOfFile = 'D' - '@'
	keyKillLine  = 'U' - '@'
	keyEscape    = 0x1b
	keyDelete    = 0x7f

	maxLine = 4096
)

// A lineDiscipline is the part of a kernel's terminal driver that gathers keys into lines.
type lineDiscipline struct {
	line     []byte
	previous byte
	escaped  bool // within the sequence of a key such as an arrow, which is dropped
}

// receive is called without the processor.
func (d *lineDiscipline) receive(s *session, keys []byte) {
	for _, key := range keys {
		echo, action := d.press(s, key)
		d.previous = key
		_ = s.emit(s.Stdout, []byte(echo)) // The programs learn of a broken Stdout themselves.
		if action != nil {
			s.container.locked(action)
		}
	}
}

func (d *lineDiscipline) press(s *session, key byte) (echo string, action func()) {
	const erase = "\b \b"
	line := d.line
	switch {
	case d.escaped:
		d.escaped = key < '@' || d.previous == keyEscape && (key == '[' || key == 'O')
	case key == keyEscape:
		d.escaped = true
	case key == '\n' && d.previous == '\r':
	case key == '\n' || key == '\r':
		d.line = nil
		return "\n", func() { s.input.put(append(line, '\n')) }
	case key == keyInterrupt:
		d.line = nil
		return "^C", func() { s.each(func(p *Process) { p.deliver(SIGINT) }) }
	case key == keyEndOfFile:
		d.line = nil
		return "", func() { s.input.putLast(line) }
	case key == keyKillLine:
		d.line = nil
		return strings.Repeat(erase, utf8.RuneCount(line)), nil
	case key == keyDelete || key == '\b':
		_, width := utf8.DecodeLastRune(line)
		d.line = line[:len(line)-width]
		return strings.Repeat(erase, min(width, 1)), nil
	case len(line) < maxLine:
		d.line = append(d.line, key)
		return string([]byte{key}), nil
	}
	return "", nil
}

package userland

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// StatusNotSimulated is the exit status of a program that was asked for more than is simulated.
const StatusNotSimulated = 125

// Print writes to standard output, and ends the process if that fails.
func (p *Process) Print(text string) {
	if _, err := io.WriteString(p.Stdout(), text); err != nil {
		p.Fatal(1, "write error: %v", err)
	}
}

// Printf is Print with a format.
func (p *Process) Printf(format string, args ...any) { p.Print(fmt.Sprintf(format, args...)) }

// Eprintf writes to standard error.
func (p *Process) Eprintf(format string, args ...any) { fmt.Fprintf(p.Stderr(), format, args...) }

// Fail writes a line to standard error after the program's name, and returns status.
func (p *Process) Fail(status int, format string, args ...any) int {
	p.Eprintf("%s: %s\n", p.Name(), fmt.Sprintf(format, args...))
	return status
}

// Fatal is Fail, and then Quit.
func (p *Process) Fatal(status int, format string, args ...any) {
	p.Quit(p.Fail(status, format, args...))
}

// NotSimulated says that something is not, and returns StatusNotSimulated.
func (p *Process) NotSimulated(what string) int {
	p.report(what + " is not simulated")
	return StatusNotSimulated
}

// Refuse is NotSimulated for a use of the program, such as a flag, and then Quit.
func (p *Process) Refuse(use string) { p.Quit(p.NotSimulated(p.Name() + " " + use)) }

// report writes a line of the simulation's own. No redirection hides it, and it carries no control codes.
func (p *Process) report(message string) {
	const maxMessage = 300
	if len(message) > maxMessage {
		message = message[:maxMessage/2] + "..." + message[len(message)-maxMessage/2:]
	}
	line := []byte("minikube-api: ")
	for _, r := range message {
		if quoted := strconv.QuoteRune(r); !strconv.IsPrint(r) {
			line = append(line, quoted[1:len(quoted)-1]...)
		} else {
			line = append(line, string(r)...)
		}
	}
	p.outside(func() { _ = p.session.emit(p.session.Stderr, append(line, '\n')) }) // There is nobody else to tell.
}

// ReadAll reads to the end, into memory that is counted as with Allocate.
func (p *Process) ReadAll(r io.Reader) (string, error) {
	var all strings.Builder
	for b := make([]byte, 4096); ; {
		n, err := r.Read(b)
		p.Allocate(n)
		all.Write(b[:n])
		if errors.Is(err, io.EOF) {
			return all.String(), nil
		}
		if err != nil && !errors.Is(err, ErrInterrupted) {
			return all.String(), err
		}
	}
}

// ReadFile is ReadAll for a file.
func (p *Process) ReadFile(name string) (string, error) {
	f, err := p.Open(name, vfs.Reading)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return p.ReadAll(f)
}

// WriteFile replaces or extends a file.
func (p *Process) WriteFile(name, text string, mode vfs.Mode) error {
	f, err := p.Open(name, mode)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.WriteString(f, text)
	return err
}

// readSettings reads the start of a file in /etc. As for the C library, one that cannot be read is empty.
func (p *Process) readSettings(name string) string {
	const maxSettings = 32 << 10
	f, _ := p.Open(name, vfs.Reading)
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, maxSettings))
	return string(text)
}

// ReadLine reads up to and including a newline, and no further, so that the rest is left for other programs.
func (f File) ReadLine() (string, error) {
	var line []byte
	defer func() { f.process.Free(len(line)) }()
	for b := make([]byte, 1); b[0] != '\n'; {
		if _, err := f.Read(b); err != nil {
			return string(line), err
		}
		f.process.Allocate(1)
		line = append(line, b[0])
	}
	return string(line), nil
}

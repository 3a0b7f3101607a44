package userland

import (
	"crypto/rand"
	"io"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// LastInherited is the highest descriptor that a child or a new program gets. Open returns higher ones.
const LastInherited = 9

// A stream is what a descriptor leads to. Its methods are given the process that must wait, if any must.
type stream interface {
	read(p *Process, b []byte) (int, error)
	write(p *Process, b []byte) (int, error)
	close()
}

// A description is an open stream, which is closed with the last descriptor for it.
type description struct {
	stream     stream
	references int
}

// A File is a descriptor of a process.
type File struct {
	process *Process
	fd      int
}

// File returns a descriptor by number, open or not.
func (p *Process) File(fd int) File { return File{p, fd} }

// Stdin is descriptor 0.
func (p *Process) Stdin() File { return p.File(0) }

// Stdout is descriptor 1.
func (p *Process) Stdout() File { return p.File(1) }

// Stderr is descriptor 2.
func (p *Process) Stderr() File { return p.File(2) }

func (f File) description() *description { return f.process.descriptors[f.fd] }

// IsOpen reports whether the descriptor leads anywhere.
func (f File) IsOpen() bool { return f.description() != nil }

// IsTerminal reports whether the descriptor leads to a terminal.
func (f File) IsTerminal() bool {
	if !f.IsOpen() {
		return false
	}
	c, ok := f.description().stream.(console)
	return ok && c.session.Terminal
}

func (f File) Read(b []byte) (int, error) {
	f.process.Work(1)
	if !f.IsOpen() {
		return 0, vfs.ErrBadFile
	}
	n, err := f.description().stream.read(f.process, b)
	f.process.steps += n >> 10
	return n, err
}

func (f File) Write(b []byte) (int, error) {
	f.process.Work(1 + len(b)>>10)
	if !f.IsOpen() {
		return 0, vfs.ErrBadFile
	}
	return f.description().stream.write(f.process, b)
}

// Close does nothing if the descriptor is not open. Those that a process leaves open are closed when it ends.
func (f File) Close() {
	if d := f.description(); d != nil {
		delete(f.process.descriptors, f.fd)
		if d.references--; d.references == 0 {
			d.stream.close()
		}
	}
}

// Install makes descriptor fd lead where f does, which may be another process's.
func (p *Process) Install(fd int, f File) {
	d := f.description()
	if p.ended || d == p.descriptors[fd] {
		return
	}
	p.File(fd).Close()
	if d != nil {
		d.references++
		p.descriptors[fd] = d
	}
}

// Dup returns a new descriptor that leads where f does.
func (p *Process) Dup(f File) File {
	p.lastFD++
	p.Install(p.lastFD, f)
	return p.File(p.lastFD)
}

func (p *Process) adopt(s stream) File {
	p.lastFD++
	p.descriptors[p.lastFD] = &description{stream: s, references: 1}
	return p.File(p.lastFD)
}

// Open opens a file or a device.
func (p *Process) Open(name string, mode vfs.Mode) (File, error) {
	p.Work(1)
	handle, err := p.FS.Open(name, mode)
	if err != nil {
		return p.File(-1), err
	}
	device := handle.Device()
	if device == "" {
		return p.adopt(plainStream{handle, handle, handle.Close}), nil
	}
	handle.Close()
	return p.openDevice(device), nil
}

// openDevice knows null, zero, random, a descriptor by its number, and one of the main process as main/NUMBER.
func (p *Process) openDevice(name string) File {
	number, ofMain := strings.CutPrefix(name, "main/")
	fd, err := strconv.Atoi(number)
	switch {
	case err == nil && ofMain:
		return p.Dup(p.container.main.File(fd))
	case err == nil:
		return p.Dup(p.File(fd))
	case name == "zero":
		return p.adopt(plainStream{zeros{}, io.Discard, func() {}})
	case name == "random":
		return p.adopt(plainStream{rand.Reader, io.Discard, func() {}})
	}
	return p.OpenText("")
}

// OpenText returns a descriptor from which text can be read.
func (p *Process) OpenText(text string) File {
	return p.adopt(plainStream{strings.NewReader(text), io.Discard, func() {}})
}

// A plainStream is one that never waits.
type plainStream struct {
	r       io.Reader
	w       io.Writer
	release func()
}

func (s plainStream) read(_ *Process, b []byte) (int, error)  { return s.r.Read(b) }
func (s plainStream) write(_ *Process, b []byte) (int, error) { return s.w.Write(b) }
func (s plainStream) close()                                  { s.release() }

type zeros struct{}

func (zeros) Read(b []byte) (int, error) {
	clear(b)
	return len(b), nil
}

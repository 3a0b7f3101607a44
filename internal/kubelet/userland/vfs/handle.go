package vfs

import (
	"bytes"
	"io"
	"io/fs"
)

// A Mode says what a file is opened for.
type Mode int

// A file that is missing is created, unless it is opened for Reading.
const (
	Reading Mode = iota
	Replacing
	Appending
)

// A Handle is an open file.
type Handle struct {
	fs     *FS
	at     place
	mode   Mode
	offset int
}

// Open opens a file.
func (v View) Open(name string, mode Mode) (*Handle, error) {
	now := v.FS.now()
	mu.Lock()
	defer mu.Unlock()
	at, err := v.find(name, true)
	switch {
	case err != nil:
	case at.node == nil && mode == Reading:
		err = missing(at)
	case at.node == nil:
		at.node, err = v.create(at, 0o666&^v.Umask, "", now)
	case mode == Reading:
		err = v.check(at, Read)
	case at.node.mode.IsDir():
		err = ErrIsDir
	default:
		err = v.check(at, Write)
	}
	if err != nil {
		return nil, err
	}
	if n := at.node; mode == Replacing && n.mode.IsRegular() {
		n.data, n.modified = nil, now
		_ = at.volume.charge(n, min(n.charged, nodeCost), v.FS.disk) // There is always room for less.
	}
	at.node.opened++
	return &Handle{fs: v.FS, at: at, mode: mode}, nil
}

// Executable returns up to n bytes from the start of a file, as the kernel reads them: even if the user may only execute it.
func (v View) Executable(name string, n int) (string, error) {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, true)
	if err != nil {
		return "", err
	}
	if !at.node.mode.IsRegular() || !at.node.allows(v.User, Execute) {
		return "", ErrAccess
	}
	return string(at.node.data[:min(n, len(at.node.data))]), nil
}

// Device returns the name of the device that the file stands for, if it does.
func (h *Handle) Device() string {
	mu.Lock()
	defer mu.Unlock()
	if h.at.node.mode&fs.ModeDevice == 0 {
		return ""
	}
	return string(h.at.node.data)
}

func (h *Handle) Read(b []byte) (int, error) {
	mu.Lock()
	defer mu.Unlock()
	switch {
	case h.mode != Reading:
		return 0, ErrBadFile
	case h.at.node.mode.IsDir():
		return 0, ErrIsDir
	case h.offset >= len(h.at.node.data):
		return 0, io.EOF
	}
	n := copy(b, h.at.node.data[h.offset:])
	h.offset += n
	return n, nil
}

func (h *Handle) Write(b []byte) (int, error) {
	now := h.fs.now()
	mu.Lock()
	defer mu.Unlock()
	n := h.at.node
	switch h.mode {
	case Reading:
		return 0, ErrBadFile
	case Appending:
		h.offset = len(n.data)
	}
	size := max(len(n.data), h.offset+len(b))
	if err := h.at.volume.charge(n, nodeCost+int64(size), h.fs.disk); err != nil {
		return 0, err
	}
	if n.borrowed {
		n.data, n.borrowed = bytes.Clone(n.data), false
	}
	n.data = append(n.data, make([]byte, size-len(n.data))...)
	h.offset += copy(n.data[h.offset:], b)
	n.modified = now
	return len(b), nil
}

// Close must be called once.
func (h *Handle) Close() {
	mu.Lock()
	defer mu.Unlock()
	h.at.node.opened--
	h.at.volume.collect(h.at.node)
}

package vfs

import (
	"io/fs"
	"time"
)

// Chmod sets a file's permissions.
func (v View) Chmod(name string, mode fs.FileMode) error {
	return v.change(name, func(n *node) error {
		if !v.User.owns(n) {
			return ErrNotPermitted
		}
		n.mode = n.mode.Type() | mode&^fs.ModeType
		return nil
	})
}

// Chown sets a file's owner and group.
func (v View) Chown(name string, uid, gid int64) error {
	return v.change(name, func(n *node) error {
		givesAway := uid != n.uid || gid != n.gid && !v.User.isIn(gid)
		if !v.User.owns(n) || givesAway && v.User.UID != 0 {
			return ErrNotPermitted
		}
		n.uid, n.gid = uid, gid
		return nil
	})
}

// Touch sets the time at which a file was last modified.
func (v View) Touch(name string, modified time.Time) error {
	return v.change(name, func(n *node) error {
		if !v.User.owns(n) && !n.allows(v.User, Write) {
			return ErrAccess
		}
		n.modified = modified
		return nil
	})
}

func (v View) change(name string, edit func(*node) error) error {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, true)
	if err != nil {
		return err
	}
	if at.readOnly {
		return ErrReadOnly
	}
	return edit(at.node)
}

var specialBits = map[uint32]fs.FileMode{0o1000: fs.ModeSticky, 0o2000: fs.ModeSetgid, 0o4000: fs.ModeSetuid}

// FromOctal converts a mode as chmod takes it, such as 0o1777.
func FromOctal(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for bit, flag := range specialBits {
		if bits&bit != 0 {
			mode |= flag
		}
	}
	return mode
}

// Octal is the inverse of FromOctal.
func Octal(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for bit, flag := range specialBits {
		if mode&flag != 0 {
			bits |= bit
		}
	}
	return bits
}

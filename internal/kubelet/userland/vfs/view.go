package vfs

import (
	"cmp"
	"io/fs"
	"strings"
	"time"
)

// A View is a file system as one process sees it. Its methods are named after the system calls.
type View struct {
	FS    *FS
	User  User
	Dir   string // where relative paths start
	Umask fs.FileMode
}

// Stat describes the file that a path leads to.
func (v View) Stat(name string) (Info, error) { return v.stat(name, true) }

// Lstat is Stat, but describes a link itself.
func (v View) Lstat(name string) (Info, error) { return v.stat(name, false) }

func (v View) stat(name string, follow bool) (Info, error) {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, follow)
	if err != nil {
		return Info{}, err
	}
	return at.node.info(at.name()), nil
}

// Realpath returns a file's absolute path, without links.
func (v View) Realpath(name string) (string, error) {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, true)
	return cmp.Or(at.path, "/"), err
}

// Access reports why the user may not use a file in some way, if so.
func (v View) Access(name string, want Permission) error {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, true)
	if err != nil {
		return err
	}
	return v.check(at, want)
}

func (v View) check(at place, want Permission) error {
	if want&Write != 0 && at.readOnly && at.node.mode&fs.ModeDevice == 0 {
		return ErrReadOnly
	}
	if !at.node.allows(v.User, want) {
		return ErrAccess
	}
	return nil
}

// ReadDir lists a directory, by name.
func (v View) ReadDir(name string) ([]Info, error) {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, true)
	switch {
	case err != nil:
		return nil, err
	case !at.node.mode.IsDir():
		return nil, ErrNotDir
	case !at.node.allows(v.User, Read):
		return nil, ErrAccess
	case at.ofKernel():
		return nil, ErrNotSimulated
	}
	var entries []Info
	for _, name := range at.node.names() {
		entry := cmp.Or(v.FS.mounts[at.path+"/"+name].node, at.node.children[name])
		entries = append(entries, entry.info(name))
	}
	return entries, nil
}

// Mkdir makes a directory.
func (v View) Mkdir(name string) error { return v.make(name, fs.ModeDir|0o777&^v.Umask, "") }

// Symlink makes name a link to target.
func (v View) Symlink(target, name string) error {
	if len(target) > maxPath {
		return ErrTooLong
	}
	return v.make(name, fs.ModeSymlink|0o777, target)
}

func (v View) make(name string, mode fs.FileMode, data string) error {
	now := v.FS.now()
	mu.Lock()
	defer mu.Unlock()
	at, err := v.find(name, false)
	if err != nil {
		return err
	}
	if at.node != nil {
		return ErrExist
	}
	_, err = v.create(at, mode, data, now)
	return err
}

func (v View) create(at place, mode fs.FileMode, data string, now time.Time) (*node, error) {
	if err := v.mayChangeEntry(at); err != nil {
		return nil, err
	}
	n := &node{mode: mode, uid: v.User.UID, gid: v.User.GID, modified: now, data: []byte(data)}
	if at.parent.mode&fs.ModeSetgid != 0 {
		n.gid = at.parent.gid
		if mode.IsDir() {
			n.mode |= fs.ModeSetgid
		}
	}
	if err := at.volume.charge(n, nodeCost+int64(len(data)), v.FS.disk); err != nil {
		return nil, err
	}
	at.parent.link(at.name(), n)
	at.parent.modified = now
	return n, nil
}

// mayChangeEntry reports why the user may not add or remove a name in its directory, if so.
func (v View) mayChangeEntry(at place) error {
	switch {
	case at.parent == nil:
		return ErrBusy
	case at.ofKernel():
		return ErrNotSimulated
	case at.readOnly:
		return ErrReadOnly
	case !at.parent.allows(v.User, Write):
		return ErrAccess
	case at.node != nil && at.parent.mode&fs.ModeSticky != 0 && !v.User.owns(at.node) && !v.User.owns(at.parent):
		return ErrNotPermitted
	}
	return nil
}

// Remove removes a file, a link or an empty directory.
func (v View) Remove(name string) error {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.existing(name, false)
	if err != nil {
		return err
	}
	if err := v.mayChangeEntry(at); err != nil {
		return err
	}
	return remove(at)
}

func remove(at place) error {
	if len(at.node.children)+len(at.node.lower) > 0 {
		return ErrNotEmpty
	}
	at.parent.unlink(at.name())
	at.node.removed = true
	at.volume.collect(at.node)
	return nil
}

// Rename moves a file within a volume, over what is there.
func (v View) Rename(oldName, newName string) error {
	mu.Lock()
	defer mu.Unlock()
	from, err := v.existing(oldName, false)
	if err != nil {
		return err
	}
	to, err := v.find(newName, false)
	if err != nil {
		return err
	}
	switch err := cmp.Or(v.mayChangeEntry(from), v.mayChangeEntry(to)); {
	case err != nil || from.node == to.node:
		return err
	case from.volume != to.volume:
		return ErrCrossDevice
	case from.node.contains(to.parent):
		return ErrInvalid
	case v.FS.hasMountUnder(from.path):
		return ErrBusy
	case to.node == nil:
	case to.node.mode.IsDir() && !from.node.mode.IsDir():
		return ErrIsDir
	case from.node.mode.IsDir() && !to.node.mode.IsDir():
		return ErrNotDir
	default:
		if err := remove(to); err != nil {
			return err
		}
	}
	from.parent.unlink(from.name())
	to.parent.link(to.name(), from.node)
	return nil
}

// contains compares nodes and not paths, since a volume that is mounted twice has two paths for each.
func (n *node) contains(other *node) bool {
	for _, child := range n.children {
		if child.contains(other) {
			return true
		}
	}
	return n == other
}

func (f *FS) hasMountUnder(dir string) bool {
	for at := range f.mounts {
		if strings.HasPrefix(at, dir+"/") {
			return true
		}
	}
	return false
}

package vfs

import (
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"
)

// mu guards every node, Volume and Disk. One lock does, since a path may cross volumes and nothing blocks under it.
var mu sync.Mutex

// A node is a file, directory, link or device.
type node struct {
	mode     fs.FileMode
	uid, gid int64
	modified time.Time
	data     []byte // a file's content, a link's target, or a device's name
	borrowed bool   // data is another's, and must be copied before a write

	children map[string]*node
	lower    map[string]*node // an image's entries, each copied into children when it is first used

	charged int64 // what the node costs its volume
	opened  int
	removed bool // its cost is refunded when it is last closed
}

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

// copyUp returns a node that starts out like n, and whose changes do not reach n.
func (n *node) copyUp() *node {
	return &node{mode: n.mode, uid: n.uid, gid: n.gid, modified: n.modified, data: n.data, borrowed: true, lower: n.children}
}

func (n *node) child(name string) *node {
	if n.children[name] == nil && n.lower[name] != nil {
		n.link(name, n.lower[name].copyUp())
	}
	return n.children[name]
}

func (n *node) link(name string, child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
}

func (n *node) unlink(name string) {
	n.copyUpAll() // or the image's entry would show through again
	delete(n.children, name)
}

func (n *node) copyUpAll() {
	for name := range n.lower {
		n.child(name)
	}
	n.lower = nil
}

func (n *node) names() []string {
	n.copyUpAll()
	return slices.Sorted(maps.Keys(n.children))
}

// Permission is a set of Read, Write and Execute.
type Permission fs.FileMode

// What a user may do to a file.
const (
	Execute Permission = 1 << iota
	Write
	Read
)

func (n *node) allows(u User, want Permission) bool {
	bits := n.mode.Perm()
	switch {
	case u.UID == 0:
		return want&Execute == 0 || n.mode.IsDir() || bits&0o111 != 0
	case u.UID == n.uid:
		bits >>= 6
	case u.isIn(n.gid):
		bits >>= 3
	}
	return Permission(bits)&want == want
}

// A User is who a process acts as.
type User struct {
	UID, GID int64
	Groups   []int64 // supplementary
}

func (u User) isIn(gid int64) bool { return u.GID == gid || slices.Contains(u.Groups, gid) }

func (u User) owns(n *node) bool { return u.UID == 0 || u.UID == n.uid }

// Info describes a file.
type Info struct {
	Name     string
	Mode     fs.FileMode
	UID, GID int64
	Size     int64
	Modified time.Time
	Target   string // of a link
}

func (n *node) info(name string) Info {
	info := Info{Name: name, Mode: n.mode, UID: n.uid, GID: n.gid, Size: int64(len(n.data)), Modified: n.modified}
	switch {
	case n.isLink():
		info.Target = string(n.data)
	case n.mode.IsDir():
		info.Size = 4096
	case !n.mode.IsRegular():
		info.Size = 0
	}
	return info
}

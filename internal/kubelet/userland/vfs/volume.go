package vfs

import (
	"io/fs"
	"path"
	"strings"
	"time"
)

const (
	volumeCapacity = 64 << 20
	diskCapacity   = 256 << 20
	nodeCost       = 512 // so that empty files run out too
)

// A Disk bounds what containers write to all their volumes together.
type Disk struct{ used int64 }

// A File is the content of a file that is written from outside a container. With fs.ModeSymlink, Data is
// the link's target, and with fs.ModeDevice, the device's name.
type File struct {
	Data     []byte
	Mode     fs.FileMode
	UID, GID int64
}

// A Volume is a tree of files that any number of containers may mount at once.
type Volume struct {
	top      *node
	used     int64
	disk     *Disk // of those who write to it
	released bool
}

// NewVolume returns an empty volume. Its top directory belongs to root and to group gid, and has the
// given mode; with fs.ModeSetgid, what is created in it belongs to that group too, as fsGroup asks.
func NewVolume(mode fs.FileMode, gid int64) *Volume {
	return &Volume{top: &node{mode: mode | fs.ModeDir, gid: gid}}
}

// Overlay returns a volume that starts with the files of v, which must not change any more, and keeps its changes to itself.
func (v *Volume) Overlay() *Volume {
	mu.Lock()
	defer mu.Unlock()
	return &Volume{top: v.top.copyUp()}
}

// Add puts files into the volume, by path, with the directories that they need.
func (v *Volume) Add(files map[string]File, now time.Time) {
	mu.Lock()
	defer mu.Unlock()
	v.top.add(files, now)
}

func (n *node) add(files map[string]File, now time.Time) {
	n.modified = now
	for name, file := range files {
		at := n
		for part := range strings.SplitSeq(path.Clean("/" + name)[1:], "/") {
			if at.child(part) == nil {
				at.link(part, &node{mode: fs.ModeDir | 0o755, gid: n.gid, modified: now})
			}
			at = at.child(part)
		}
		at.mode, at.uid, at.gid, at.modified = file.Mode, file.UID, file.GID, now
		at.data, at.borrowed = file.Data, true
	}
}

// Project replaces the volume's content with files, by relative path, in one step and behind a ..data
// link, as a kubelet does. A mount with a SubPath keeps the file that it had.
func (v *Volume) Project(files map[string]File, now time.Time) {
	mu.Lock()
	defer mu.Unlock()
	for name, old := range v.top.children {
		if old.isLink() || strings.HasPrefix(name, "..") {
			v.top.unlink(name)
		}
	}
	link := func(name, target string) {
		v.top.link(name, &node{mode: fs.ModeSymlink | 0o777, gid: v.top.gid, modified: now, data: []byte(target)})
	}
	version := &node{mode: fs.ModeDir | 0o755, gid: v.top.gid}
	version.add(files, now)
	versionName := now.UTC().Format("..2006_01_02_15_04_05.000000000")
	v.top.link(versionName, version)
	v.top.modified = now
	link("..data", versionName)
	for name := range version.children {
		link(name, "..data/"+name)
	}
}

// Size is the number of bytes that containers have written to the volume and that are still there.
func (v *Volume) Size() int64 {
	mu.Lock()
	defer mu.Unlock()
	return v.used
}

// Release empties a volume that is no longer needed, so that its bytes no longer count against the runtime's disk.
func (v *Volume) Release() {
	mu.Lock()
	defer mu.Unlock()
	if v.disk != nil {
		v.disk.used -= v.used
	}
	v.top.children, v.top.lower, v.used, v.released = nil, nil, 0, true
}

// ReadFile returns the content of a file, by relative path.
func (v *Volume) ReadFile(name string) ([]byte, error) {
	mu.Lock()
	defer mu.Unlock()
	at, err := v.view().existing(name, true)
	if err != nil {
		return nil, err
	}
	if at.node.mode.IsDir() {
		return nil, ErrIsDir
	}
	return append([]byte(nil), at.node.data...), nil
}

// view shows the volume alone, to root. Even an absolute link in it leads nowhere else.
func (v *Volume) view() View { return View{FS: &FS{root: place{node: v.top, volume: v}}} }

// charge sets what a node costs, if there is room.
func (v *Volume) charge(n *node, cost int64, disk *Disk) error {
	if v.disk == nil {
		v.disk = disk
	}
	more := cost - n.charged
	if more > 0 && (v.released || v.used+more > volumeCapacity || v.disk.used+more > diskCapacity) {
		return ErrNoSpace
	}
	if !v.released {
		v.used += more
		v.disk.used += more
	}
	n.charged = cost
	return nil
}

// collect refunds a node that has neither a name nor a reader.
func (v *Volume) collect(n *node) {
	if n.removed && n.opened == 0 && n.charged > 0 {
		_ = v.charge(n, 0, v.disk) // There is always room for less.
		n.data = nil
	}
}

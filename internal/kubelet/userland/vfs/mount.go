package vfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// A Mount shows a volume, or the file or directory SubPath in it, at Path. A SubPath that is missing is made as a directory.
type Mount struct {
	Path     string
	Volume   *Volume
	SubPath  string
	ReadOnly bool
}

// An FS is the files of one container.
type FS struct {
	root   place
	mounts map[string]place // by a path that has no links in it
	disk   *Disk
	now    func() time.Time
}

// New mounts volumes over a root, and makes the directory workingDir if it is missing.
func New(root Mount, mounts []Mount, workingDir string, disk *Disk, now func() time.Time) (*FS, error) {
	started := now()
	mu.Lock()
	defer mu.Unlock()
	f := &FS{
		root:   place{node: root.Volume.top, volume: root.Volume, readOnly: root.ReadOnly},
		mounts: map[string]place{}, disk: disk, now: now,
	}
	outerFirst := func(a, b Mount) int { return cmp.Compare(path.Join("/", a.Path), path.Join("/", b.Path)) }
	for _, m := range slices.SortedStableFunc(slices.Values(mounts), outerFirst) {
		if err := f.mount(m, started); err != nil {
			return nil, fmt.Errorf("error mounting a volume at %q: %w", m.Path, err)
		}
	}
	if _, err := (View{FS: f}).provide(workingDir, fs.ModeDir|0o755, started); err != nil {
		return nil, fmt.Errorf("error making the working directory %q: %w", workingDir, err)
	}
	return f, nil
}

func (f *FS) mount(m Mount, now time.Time) error {
	if m.Volume.top.modified.IsZero() {
		m.Volume.top.modified = now
	}
	source, err := m.Volume.view().provide(m.SubPath, m.Volume.top.mode, now)
	if err != nil {
		return err
	}
	target, err := View{FS: f}.provide(m.Path, source.node.mode.Type()|0o755, now)
	if err != nil {
		return err
	}
	if source.node.mode.IsDir() != target.node.mode.IsDir() {
		return ErrNotDir
	}
	if target.path == "" {
		return ErrBusy
	}
	f.mounts[target.path] = place{node: source.node, volume: m.Volume, readOnly: m.ReadOnly, path: target.path}
	return nil
}

// provide finds a path, and makes what is missing of it whatever the permissions, as a container runtime does.
func (v View) provide(name string, mode fs.FileMode, now time.Time) (place, error) {
	name = path.Join("/", name)
	at, err := v.find(name, true)
	if errors.Is(err, ErrNotExist) || errors.Is(err, ErrNotSimulated) {
		if _, err = v.provide(path.Dir(name), fs.ModeDir|mode.Perm(), now); err == nil {
			at, err = v.find(name, true)
		}
	}
	if err == nil && at.node == nil {
		at.node = &node{mode: mode, gid: at.parent.gid, modified: now}
		at.parent.link(at.name(), at.node)
	}
	return at, err
}

// A place is where a path leads.
type place struct {
	node     *node // nil if the last name does not exist
	parent   *node // nil for the root and for a mount point
	volume   *Volume
	readOnly bool
	path     string // without links; empty for the root
}

func (p place) name() string { return path.Base("/" + p.path) }

const (
	maxPath  = 4096
	maxName  = 255
	maxLinks = 40
)

// find walks a path. All of it but the last name must exist. A link at the end is followed only if follow is set.
func (v View) find(name string, follow bool) (place, error) {
	if name == "" {
		return place{}, ErrNotExist
	}
	if len(name) > maxPath {
		return place{}, ErrTooLong
	}
	wantDir := strings.HasSuffix(name, "/")
	if !path.IsAbs(name) {
		name = v.Dir + "/" + name
	}
	trail, rest, links := []place{v.FS.root}, split(name), 0
	for len(rest) > 0 {
		part := rest[0]
		rest = rest[1:]
		next, err := v.step(trail[len(trail)-1], part)
		switch {
		case err != nil:
			return place{}, err
		case part == ".":
		case part == "..":
			trail = trail[:max(1, len(trail)-1)]
		case next.node != nil && next.node.isLink() && (follow || wantDir || len(rest) > 0):
			if links++; links > maxLinks {
				return place{}, ErrLoop
			}
			if path.IsAbs(string(next.node.data)) {
				trail = trail[:1]
			}
			rest = append(split(string(next.node.data)), rest...)
		default:
			trail = append(trail, next)
		}
	}
	at := trail[len(trail)-1]
	if wantDir && at.node != nil && !at.node.mode.IsDir() {
		return place{}, ErrNotDir
	}
	return at, nil
}

func split(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// step looks one name up in a directory.
func (v View) step(dir place, name string) (place, error) {
	switch {
	case dir.node == nil:
		return place{}, missing(dir)
	case !dir.node.mode.IsDir():
		return place{}, ErrNotDir
	case !dir.node.allows(v.User, Execute):
		return place{}, ErrAccess
	case len(name) > maxName || len(dir.path) > maxPath:
		return place{}, ErrTooLong
	}
	full := dir.path + "/" + name
	if mounted, ok := v.FS.mounts[full]; ok {
		return mounted, nil
	}
	return place{node: dir.node.child(name), parent: dir.node, volume: dir.volume, readOnly: dir.readOnly, path: full}, nil
}

func (v View) existing(name string, follow bool) (place, error) {
	at, err := v.find(name, follow)
	if err == nil && at.node == nil {
		err = missing(at)
	}
	return at, err
}

// missing does not claim that a file of the kernel's is absent, since a real container may well have it.
func missing(at place) error {
	if at.ofKernel() {
		return ErrNotSimulated
	}
	return ErrNotExist
}

func (p place) ofKernel() bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(p.path, "/"), "/")
	return top == "proc" || top == "sys"
}

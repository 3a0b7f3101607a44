// Package vfs is the containers' file system, held in memory.
package vfs

import (
	"errors"
	"io/fs"
	"time"
)

// A User is who a process acts as, or who owns a file.
type User struct {
	UID, GID int64
	Groups   []int64 // supplementary
}

// A File is the content of a file that is written from outside a container.
type File struct {
	Data     []byte
	Mode     fs.FileMode
	UID, GID int64
}

// A Volume is a tree of files that any number of containers may mount at once.
type Volume struct{}

// NewVolume returns an empty volume. Its top directory belongs to root and to group gid, and has the
// given mode; with fs.ModeSetgid, what is created in it belongs to that group too, as fsGroup asks.
func NewVolume(mode fs.FileMode, gid int64) *Volume { return &Volume{} }

// Project replaces the volume's content with files, by relative path, in one step and behind a ..data
// link, as a kubelet does. A mount with a SubPath keeps the file that it had.
func (v *Volume) Project(files map[string]File, now time.Time) {}

// Size is the number of bytes that containers have written to the volume and that are still there.
func (v *Volume) Size() int64 { return 0 }

// Release empties a volume that is no longer needed, so that its bytes no longer count against the runtime's disk.
func (v *Volume) Release() {}

// ReadFile returns the content of a file, by relative path.
func (v *Volume) ReadFile(path string) ([]byte, error) { return nil, errors.ErrUnsupported }

// A Mount shows a volume, or the file or directory SubPath in it, at Path. A SubPath that is missing is made as a directory.
type Mount struct {
	Path     string
	Volume   *Volume
	SubPath  string
	ReadOnly bool
}

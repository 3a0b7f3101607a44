package vfs

import "io/fs"

// An Errno is an error in the words of the C library, which programs print as they are.
type Errno string

// The errors of the file system.
const (
	ErrNotExist     Errno = "No such file or directory"
	ErrExist        Errno = "File exists"
	ErrAccess       Errno = "Permission denied"
	ErrNotPermitted Errno = "Operation not permitted"
	ErrReadOnly     Errno = "Read-only file system"
	ErrIsDir        Errno = "Is a directory"
	ErrNotDir       Errno = "Not a directory"
	ErrNotEmpty     Errno = "Directory not empty"
	ErrNoSpace      Errno = "No space left on device"
	ErrLoop         Errno = "Too many levels of symbolic links"
	ErrTooLong      Errno = "File name too long"
	ErrBusy         Errno = "Device or resource busy"
	ErrCrossDevice  Errno = "Invalid cross-device link"
	ErrInvalid      Errno = "Invalid argument"
	ErrBadFile      Errno = "Bad file descriptor"
	ErrNotSimulated Errno = "/proc and /sys are not simulated"
)

func (e Errno) Error() string { return string(e) }

// Is lets libraries recognize a missing file.
func (e Errno) Is(target error) bool { return e == ErrNotExist && target == fs.ErrNotExist }

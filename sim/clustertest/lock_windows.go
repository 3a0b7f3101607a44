package clustertest

import (
	"errors"
	"syscall"
	"time"
)

const sharingViolation = syscall.Errno(32)

// lock waits for the sole use of a file, by opening it unshared. Windows closes it however its holder ends.
func lock(path string) (unlock func(), err error) {
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	for ; ; time.Sleep(100 * time.Millisecond) {
		handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
		if !errors.Is(err, sharingViolation) {
			return func() { _ = syscall.CloseHandle(handle) }, err
		}
	}
}

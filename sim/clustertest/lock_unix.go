//go:build unix

package clustertest

import (
	"errors"
	"os"
	"syscall"
)

// lock waits for the sole use of a file. The kernel drops the lock however its holder ends.
func lock(path string) (unlock func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { file.Close() }, nil
}

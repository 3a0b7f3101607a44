//go:build unix

package lesson

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestNothingOutlivesALesson(t *testing.T) {
	t.Parallel()
	// The pipe reaches its end only once the background program's own child has ended too.
	path := save(t, offline+`'''console retry
$ pwd > "$LESSON_DIR/folder"
$ sh -c 'trap "" TERM; exec > "$LESSON_DIR/pipe"; sleep 600 & touch started; wait' &
$ test -f started
'''`)
	beside := func(name string) string { return filepath.Join(filepath.Dir(path), name) }
	if err := syscall.Mkfifo(beside("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(beside("pipe"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if got, err := run(t, Runner{}, path); err != nil {
		t.Fatal(got)
	}
	if err := pipe.SetReadDeadline(time.Now().Add(time.Minute)); err != nil && !errors.Is(err, os.ErrNoDeadline) {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("the child is still running: %v", err)
	}
	folder, err := os.ReadFile(beside("folder"))
	if _, gone := os.Stat(strings.TrimSpace(string(folder))); err != nil || !errors.Is(gone, os.ErrNotExist) {
		t.Errorf("the folder %s is still there: %v, %v", folder, err, gone)
	}
}

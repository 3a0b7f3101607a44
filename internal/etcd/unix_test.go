//go:build unix

package etcd_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

func TestASnapshotReplacesOnlyAPlainFile(t *testing.T) {
	t.Parallel()
	c, dir := quick(t, etcd.Config{Members: 1}), t.TempDir()
	pipe, stray := filepath.Join(dir, "pipe"), filepath.Join(dir, "absent", "snapshot.db")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	wantError(t, c.SaveSnapshot(t.Context(), pipe), "not a plain file")
	wantError(t, c.SaveSnapshot(t.Context(), dir), "not a plain file")
	wantError(t, c.SaveSnapshot(t.Context(), stray), "cannot save "+stray+": no such file or directory")
}

func TestSignalsFromOutsideAreNoticed(t *testing.T) {
	t.Parallel()
	c := quick(t, etcd.Config{Program: programIf(true)})
	status := awaitStatus(t, c, level)
	victim := find(status, status.Leader)
	signal := func(signal syscall.Signal, state string) etcd.Member {
		if err := syscall.Kill(victim.PID, signal); err != nil {
			t.Fatal(err)
		}
		put(t, c, "key", "value")
		return find(awaitStatus(t, c, func(s etcd.Status) bool { return find(s, victim.Name).State == state }), victim.Name)
	}
	signal(syscall.SIGSTOP, etcd.Paused)
	must(t)(c.Resume(t.Context(), victim.Name))
	if dead := signal(syscall.SIGKILL, etcd.Stopped); !strings.Contains(dead.Reason, "killed") {
		t.Errorf("the reason is %q", dead.Reason)
	}
	must(t)(c.Start(t.Context(), victim.Name))
	awaitStatus(t, c, level)
}

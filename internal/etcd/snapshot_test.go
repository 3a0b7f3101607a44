package etcd_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

func TestRestoreFromAClusterWithoutQuorum(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		path := filepath.Join(t.TempDir(), "snapshot.db")
		old := quick(t, etcd.Config{Program: programIf(process)})
		revision := put(t, old, "key", "value")
		awaitStatus(t, old, level)
		must(t)(old.Kill(t.Context(), "leader,follower"))
		if err := old.SaveSnapshot(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		old.Close()

		restored := quick(t, etcd.Config{Members: 5, Restore: path, Program: programIf(process)})
		if diff := cmp.Diff(map[string]string{"key": "value"}, contents(t, restored.Client())); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		answer := <-restored.Client().Watch(t.Context(), "key", clientv3.WithRev(revision+1000))
		if !errors.Is(answer.Err(), rpctypes.ErrCompacted) {
			t.Errorf("a watch from the lost future got %v, want to be told to list again", answer.Err())
		}
	})
}

func TestDamagedSnapshotIsRefused(t *testing.T) {
	t.Parallel()
	path, dir := filepath.Join(t.TempDir(), "snapshot.db"), t.TempDir()
	c := quick(t, etcd.Config{Members: 1})
	put(t, c, "key", "precious")
	if err := c.SaveSnapshot(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	good, _ := os.ReadFile(path)
	for name, data := range map[string][]byte{
		"empty": nil, "text": []byte("apiVersion: v1\n"), "cut short": good[:len(good)/2], "no checksum": good[:len(good)-32],
		"altered": bytes.ReplaceAll(good, []byte("precious"), []byte("precioos")),
	} {
		writeFile(t, path, data)
		_, err := etcd.Start(t.Context(), etcd.Config{Restore: path, DataDir: dir})
		wantError(t, err, "cannot restore "+path+": it is damaged")
		if left, _ := os.ReadDir(dir); len(left) > 1 {
			t.Errorf("%s: %v was left beside the lock", name, left)
		}
	}
	writeFile(t, path, good)
	if got := contents(t, quick(t, etcd.Config{Restore: path, DataDir: dir}).Client()); got["key"] != "precious" {
		t.Errorf("the sound snapshot gave %v", got)
	}
}

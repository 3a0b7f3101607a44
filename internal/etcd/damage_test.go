package etcd_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

const (
	databaseFile = "member/snap/db"
	logFile      = "member/wal/0000000000000000-0000000000000000.wal"
)

// filledDirectory returns the directory of three members that have stopped, and the keys that each holds.
func filledDirectory(t *testing.T) (dir string, keys map[string]string) {
	dir, keys = t.TempDir(), map[string]string{}
	c := quick(t, etcd.Config{DataDir: dir, NoSync: true})
	for i := range 40 {
		key := fmt.Sprint("key-", i)
		keys[key] = fmt.Sprint("value-", i, strings.Repeat(".", 1000))
		put(t, c, key, keys[key])
	}
	awaitStatus(t, c, level)
	c.Close()
	return dir, keys
}

func copyOf(t *testing.T, original string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(original)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// A harm is something that happens to one file of a member.
type harm struct {
	file string
	edit func(data []byte) []byte // nil deletes the file
	want string
}

func (h harm) do(t *testing.T, dir string, members ...string) {
	for _, name := range members {
		if path := filepath.Join(dir, name, h.file); h.edit == nil {
			os.RemoveAll(path)
		} else {
			writeFile(t, path, h.edit(readFile(t, path)))
		}
	}
}

func middle(data []byte) int { return bytes.LastIndex(data, []byte("value-20")) }

func overwrite(data []byte, from, to int, with byte) []byte {
	copy(data[from:to], bytes.Repeat([]byte{with}, to-from))
	return data
}

// lengthenPages has each page claim the next one too. Every key can still be read.
func lengthenPages(data []byte) []byte {
	for id, size := 2, os.Getpagesize(); (id+1)*size <= len(data); id++ {
		if header := data[id*size:]; binary.NativeEndian.Uint64(header) == uint64(id) {
			binary.NativeEndian.PutUint32(header[12:], binary.NativeEndian.Uint32(header[12:])+1)
		}
	}
	return data
}

var harms = map[string]harm{
	"no directory":             {"", nil, "its data is gone"},
	"no log":                   {logFile, nil, "its data is gone"},
	"empty log":                {logFile, func([]byte) []byte { return nil }, "holds no records"},
	"log of zeros":             {logFile, func(d []byte) []byte { return make([]byte, len(d)) }, "holds no records"},
	"log cut":                  {logFile, func(d []byte) []byte { return d[:middle(d)] }, "is cut short"},
	"log cut at record":        {logFile, func(d []byte) []byte { return d[:16] }, "its beginning is missing"},
	"log ends in zeros":        {logFile, func(d []byte) []byte { return overwrite(d, middle(d), len(d), 0) }, "and the database has applied entry"},
	"log garbled":              {logFile, func(d []byte) []byte { return overwrite(d, middle(d), middle(d)+1, 'x') }, "is garbled"},
	"database cut":             {databaseFile, func(d []byte) []byte { return d[:3*os.Getpagesize()] }, "it is cut short"},
	"database of zeros":        {databaseFile, func(d []byte) []byte { return make([]byte, len(d)) }, "invalid database"},
	"database's pages":         {databaseFile, func(d []byte) []byte { return overwrite(d, 2*os.Getpagesize(), len(d), 0xAB) }, "db is damaged: its page"},
	"database's pages overlap": {databaseFile, lengthenPages, "db is damaged: its page"},
	"database's members":       {databaseFile, func(d []byte) []byte { return bytes.ReplaceAll(d, []byte(`"peerURLs"`), []byte(`?peerURLs"`)) }, `"members" is garbled`},
}

// wantLeftOut checks that a cluster runs without etcd-2, says why, and is whole once that is replaced.
func wantLeftOut(t *testing.T, config etcd.Config, reason string, keys map[string]string) {
	t.Helper()
	c := quick(t, config)
	status := c.Status(t.Context(), 0)
	if m := status.Members[1]; m.State != etcd.Stopped || !strings.Contains(m.Reason, reason) || !strings.Contains(m.Reason, "member replace etcd-2") || status.Tolerates > 0 {
		t.Errorf("got %q, want the reason %q", status.Notes(), reason)
	}
	_, err := c.Start(t.Context(), "etcd-2")
	wantError(t, err, reason)
	must(t)(c.Replace(t.Context(), "etcd-2"))
	wantWhole(t, c, config.DataDir, 3, keys)
}

func TestDamageToOneMember(t *testing.T) {
	t.Parallel()
	original, keys := filledDirectory(t)
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, original)
			harm.do(t, dir, "etcd-2")
			if name == "log ends in zeros" {
				// This is what a kill can leave in a minority, and the leader sends the entries again.
				wantWhole(t, quick(t, etcd.Config{DataDir: dir, NoSync: true}), dir, 3, keys)
				return
			}
			wantLeftOut(t, etcd.Config{DataDir: dir, NoSync: true, Program: programIf(name == "database cut")}, harm.want, keys)
		})
	}
	t.Run("a value that differs", func(t *testing.T) {
		dir := copyOf(t, original)
		harm{file: databaseFile, edit: func(d []byte) []byte { return bytes.ReplaceAll(d, []byte("value-20"), []byte("value-02")) }}.do(t, dir, "etcd-2")
		wantLeftOut(t, etcd.Config{DataDir: dir, NoSync: true}, "its keys differ from those of etcd-1", keys)
	})
	t.Run("another member's log", func(t *testing.T) {
		dir := copyOf(t, original)
		writeFile(t, filepath.Join(dir, "etcd-2", logFile), readFile(t, filepath.Join(dir, "etcd-1", logFile)))
		wantLeftOut(t, etcd.Config{DataDir: dir, NoSync: true}, "belongs to the member", keys)
	})
}

// Each error gives a way to recover, and the test follows it.
func TestDamageToEveryMember(t *testing.T) {
	t.Parallel()
	original, keys := filledDirectory(t)
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			config := etcd.Config{DataDir: copyOf(t, original), NoSync: true}
			harm.do(t, config.DataDir, "etcd-1", "etcd-2", "etcd-3")
			_, err := etcd.Start(t.Context(), config)
			wantError(t, err, harm.want)
			switch harm.file {
			case logFile:
				advice := regexp.MustCompile(`--restore (.*db) --data-dir NEW`).FindStringSubmatch(fmt.Sprint(err))
				if advice == nil {
					t.Fatalf("no database is named in: %v", err)
				}
				config = etcd.Config{Restore: advice[1], Members: 1}
			case databaseFile:
				wantError(t, err, "delete it, and the cluster's next start builds it again")
				harm.edit = nil
				harm.do(t, config.DataDir, "etcd-1", "etcd-2", "etcd-3")
			default:
				wantError(t, err, "--restore SNAPSHOT")
				return
			}
			if diff := cmp.Diff(keys, contents(t, quick(t, config).Client())); diff != "" {
				t.Errorf("after the recovery (-want +got):\n%s", diff)
			}
		})
	}
}

// The log of a restored member begins after what the database held, so it cannot build that again.
func TestLostDatabaseOfARestoredMember(t *testing.T) {
	t.Parallel()
	original, keys := filledDirectory(t)
	config := etcd.Config{DataDir: t.TempDir(), NoSync: true, Restore: filepath.Join(original, "etcd-1", databaseFile)}
	quick(t, config).Close()
	harm{file: databaseFile}.do(t, config.DataDir, "etcd-2")
	config.Restore = ""
	wantLeftOut(t, config, "it ends at entry 0, and the log begins after entry 3", keys)
}

func TestDamageWhileAMemberIsDown(t *testing.T) {
	inBothIsolations(t, func(t *testing.T, process bool) {
		dir, _ := filledDirectory(t)
		c := quick(t, etcd.Config{DataDir: dir, NoSync: true, Program: programIf(process)})
		must(t)(c.Kill(t.Context(), "etcd-2"))
		harms["database cut"].do(t, dir, "etcd-2")
		_, err := c.Start(t.Context(), "etcd-2")
		wantError(t, err, "it is cut short")
		put(t, c, "key", "the others go on")
	})
}

// A kill in the middle of a write leaves part of a record, and may do so again and again.
func TestATornWriteIsNoDamage(t *testing.T) {
	t.Parallel()
	config := etcd.Config{Members: 1, DataDir: t.TempDir(), NoSync: true}
	tear := harm{file: logFile, edit: func(data []byte) []byte {
		end := (len(bytes.TrimRight(data, "\x00")) + 7) &^ 7
		copy(data[end:], "\x00\x10\x00\x00\x00\x00\x00\x00half of 4096 bytes")
		return data
	}}
	for round := range 3 {
		c := quick(t, config)
		if got := contents(t, c.Client()); len(got) != round {
			t.Fatalf("start %d found %v", round, got)
		}
		put(t, c, fmt.Sprint(round), "value")
		c.Close()
		tear.do(t, config.DataDir, "etcd-1")
	}
}

// Past 10,000 entries a member drops the start of its log, and one that was down is sent a whole database.
func TestALongHistoryIsNoDamage(t *testing.T) {
	t.Parallel()
	config := etcd.Config{DataDir: t.TempDir(), NoSync: true}
	c := etcdtest.Start(t, config)
	absent := must(t)(c.Kill(t.Context(), etcd.Follower))
	var writers sync.WaitGroup
	for writer := range 50 {
		writers.Go(func() {
			for written := 0; written < 202 && t.Context().Err() == nil; {
				if _, err := tryPut(t.Context(), c, fmt.Sprint(writer), strings.Repeat("x", 500)); err == nil {
					written++
				}
			}
		})
	}
	writers.Wait()
	if _, err := c.Client().Compact(t.Context(), put(t, c, "last", "value")); err != nil {
		t.Fatal(err)
	}
	must(t)(c.Start(t.Context(), absent))
	awaitStatus(t, c, level)
	must(t)(c.Start(t.Context(), must(t)(c.Kill(t.Context(), absent))))
	keys := contents(t, c.Client())
	c.Close()
	if segments, _ := filepath.Glob(filepath.Join(config.DataDir, "*/member/wal/*.wal")); len(segments) <= 3 {
		t.Fatalf("no log has grown past its first file: %v", segments)
	}
	wantWhole(t, etcdtest.Start(t, config), config.DataDir, 3, keys)
}

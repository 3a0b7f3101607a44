package etcd

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/etcdutl/v3/snapshot"
)

// revisionJump is added to a restored revision. A client may have seen later revisions than the
// snapshot has; the jump puts all of those in the compacted past, so that it must list again.
const revisionJump = 1_000_000_000

// restore fills every member's directory from a snapshot file, or none of them.
func (c *Cluster) restore(path string) error {
	verify := verifySnapshot
	if isMemberDatabase(path) {
		verify = verifyDatabase
	}
	if err := verify(path); err != nil {
		return err
	}
	if taken := c.filter(func(m *member) bool { return fileutil.Exist(m.dir) }); len(taken) > 0 && c.dir.unfinished == "" {
		return fmt.Errorf("%s is in the way", taken[0].dir)
	}
	if err := c.begin(unfinishedRestore); err != nil {
		return err
	}
	for _, m := range c.members() {
		if err := c.restoreMember(m, path); err != nil {
			return errors.Join(err, c.dir.discardUnfinished())
		}
		c.stepDone("restored " + m.name)
	}
	return nil
}

func (c *Cluster) restoreMember(m *member, path string) error {
	shrinkLogFiles()
	var peers []string
	for name, url := range c.peerURLs() {
		peers = append(peers, name+"="+url)
	}
	slices.Sort(peers)
	hook := newFatalHook()
	return hook.protect(func() error {
		return snapshot.NewV3(hook.logger()).Restore(snapshot.RestoreConfig{
			SnapshotPath: path, Name: m.name, OutputDataDir: m.dir, PeerURLs: []string{m.peerPort.url()},
			InitialCluster: strings.Join(peers, ","), InitialClusterToken: clusterToken,
			RevisionBump: revisionJump, MarkCompacted: true, InitialMmapSize: uint64(c.config.QuotaBytes),
			SkipHashCheck: true, // It has been verified.
		})
	})
}

// isMemberDatabase reports whether a file lies where a member keeps its own, which has no checksum.
func isMemberDatabase(path string) bool {
	path, err := filepath.Abs(path)
	return err == nil && strings.HasSuffix(path, databasePath(string(filepath.Separator)))
}

func verifyDatabase(path string) error {
	db, err := readDatabase(path)
	if err == nil && db.applied == 0 {
		return errors.New("it is absent, or holds nothing")
	}
	return err
}

// verifySnapshot checks the SHA-256 that ends a snapshot. etcd does too, but only after it has made a copy.
func verifySnapshot(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	hash, stated := sha256.New(), make([]byte, sha256.Size)
	if size := info.Size() - sha256.Size; info.Mode().IsRegular() && size > 0 {
		if _, err := io.CopyN(hash, file, size); err != nil {
			return err
		}
		if _, err := io.ReadFull(file, stated); err != nil {
			return err
		}
	}
	if !bytes.Equal(hash.Sum(nil), stated) {
		return errors.New("it is damaged, or not an etcd snapshot: it does not end with its own checksum")
	}
	return nil
}

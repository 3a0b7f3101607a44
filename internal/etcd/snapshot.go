package etcd

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/etcdutl/v3/snapshot"
)

// revisionJump is added to a restored revision. A client may have seen later revisions than the
// snapshot has; the jump puts all of those in the compacted past, so that it must list again.
const revisionJump = 1_000_000_000

// snapshot copies the database of the running member that has applied the most.
func (c *Cluster) snapshot(ctx context.Context, w io.Writer) error {
	var source *incarnation
	var applied uint64
	for _, m := range c.members() {
		if inc := m.current.Load(); inc != nil && m.observe(ctx, 0) {
			if seen := m.lastSeen.Load(); seen.Role != learner && (source == nil || seen.Applied > applied) {
				source, applied = inc, seen.Applied
			}
		}
	}
	if source == nil {
		return errors.New("no member is running to take a snapshot from")
	}
	ctx, release := withCancelOf(ctx, source.alive)
	defer release()
	stream, err := clientv3.NewMaintenanceFromMaintenanceClient(pb.NewMaintenanceClient(source.conn), c.client).SnapshotWithVersion(ctx)
	if err == nil {
		defer stream.Snapshot.Close()
		_, err = io.Copy(w, stream.Snapshot)
	}
	if err != nil {
		return fmt.Errorf("snapshot of %s: %w", source.member.name, err)
	}
	return nil
}

// SaveSnapshot writes a snapshot to a file, which is replaced only by a whole one. It needs no quorum.
func (c *Cluster) SaveSnapshot(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot save %s: it is there already, and is not a plain file", path)
	}
	err := c.change(ctx, func(ctx context.Context) error {
		return replaceFile(path, true, func(file *os.File) error { return c.snapshot(ctx, file) })
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // Its path is that of a temporary file.
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

// restore fills every member's directory from a snapshot file, or none of them.
func (c *Cluster) restore(path string) error {
	if err := verify(path); err != nil {
		return fmt.Errorf("cannot restore %s: %w", path, err)
	}
	shrinkLogFiles()
	var peers []string
	for name, url := range c.peerURLs() {
		peers = append(peers, name+"="+url)
	}
	if taken := c.filter(func(m *member) bool { _, err := os.Lstat(m.dir); return err == nil }); len(taken) > 0 {
		return fmt.Errorf("cannot restore %s: %s is in the way", path, taken[0].dir)
	}
	for _, m := range c.members() {
		hook := newFatalHook()
		err := hook.protect(func() error {
			return snapshot.NewV3(hook.logger()).Restore(snapshot.RestoreConfig{
				SnapshotPath: path, Name: m.name, OutputDataDir: m.dir, PeerURLs: []string{m.peerPort.url()},
				InitialCluster: strings.Join(slices.Sorted(slices.Values(peers)), ","), InitialClusterToken: clusterToken,
				RevisionBump: revisionJump, MarkCompacted: true, InitialMmapSize: uint64(c.config.QuotaBytes),
			})
		})
		if err != nil {
			for _, m := range c.members() {
				err = errors.Join(err, os.RemoveAll(m.dir))
			}
			return fmt.Errorf("cannot restore %s: %w", path, err)
		}
	}
	return nil
}

// verify checks the SHA-256 that ends a snapshot. etcd does too, but only after it has made a copy.
func verify(path string) error {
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

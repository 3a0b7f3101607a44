package members

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// Snapshot writes the database of the running member that has applied the most. It needs no quorum.
func (c *Cluster) Snapshot(ctx context.Context, w io.Writer) error {
	var source *life
	var applied uint64
	for _, m := range c.members() {
		if life := m.life.Load(); life != nil && m.observe(ctx, 0) {
			if seen := m.lastSeen.Load(); seen.Role != "learner" && (source == nil || seen.Applied > applied) {
				source, applied = life, seen.Applied
			}
		}
	}
	if source == nil {
		return errors.New("no member is running to take a snapshot from")
	}
	ctx, release := tied(ctx, source.alive)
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

// SaveSnapshot writes a Snapshot to a file, which is replaced only by a whole one.
func (c *Cluster) SaveSnapshot(ctx context.Context, path string) error {
	return replaceFile(path, true, func(file *os.File) error { return c.Snapshot(ctx, file) })
}

// restore fills every member's directory from a snapshot file, or none of them.
func (c *Cluster) restore(path string) error {
	shrinkLogFiles()
	var peers []string
	for name, url := range c.peerURLs() {
		peers = append(peers, name+"="+url)
	}
	if taken := c.those(func(m *member) bool { _, err := os.Lstat(m.dir); return err == nil }); len(taken) > 0 {
		return fmt.Errorf("cannot restore %s: %s is in the way", path, taken[0].dir)
	}
	for _, m := range c.members() {
		fuse := newFuse()
		err := fuse.protect(func() error {
			return snapshot.NewV3(fuse.logger()).Restore(snapshot.RestoreConfig{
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

package etcd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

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

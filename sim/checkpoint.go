package sim

import (
	"context"

	"github.com/minikubeapi/minikube-api/internal/checkpoint"
)

// SaveCheckpoint writes the cluster's objects to a file, from which [Config.Checkpoint] starts any number of
// clusters in milliseconds. They have the same UIDs and credentials, and new resourceVersions. Events and Leases are
// left out, so that no new cluster waits for an old leader. For a backup, use [Cluster.SaveSnapshot].
func (c *Cluster) SaveCheckpoint(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	return checkpoint.Save(ctx, c.etcd, path)
}

func (c *Cluster) loadCheckpoint(ctx context.Context) error {
	if c.config.Checkpoint == "" {
		return nil
	}
	return checkpoint.Load(ctx, c.etcd, c.config.Checkpoint)
}

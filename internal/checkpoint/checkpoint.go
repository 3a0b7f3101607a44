package checkpoint

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
)

const (
	format = "minikube-api checkpoint 1"
	// etcd limits a transaction to 128 operations and 1.5 MiB.
	batchKeys, batchBytes = 128, 1 << 20
)

// leftOut are the prefixes of keys that speak only of the cluster that was saved.
var leftOut = []string{"/registry/events/", "/registry/leases/", "/minikube-api/receipts/"}

type contents struct {
	Format  string
	Entries []entry
}

type entry struct {
	Key   string
	Value []byte
}

// Save replaces a file by a whole checkpoint. Only its owner may read it, since it has the cluster's secrets.
func Save(ctx context.Context, etcd clientv3.KV, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot save %s: it is there already, and is not a plain file", path)
	}
	found, err := etcd.Get(ctx, "/", clientv3.WithPrefix())
	if err != nil {
		return fmt.Errorf("cannot save %s: reading etcd: %w", path, err)
	}
	saved := contents{Format: format}
	for _, kv := range found.Kvs {
		key := string(kv.Key)
		if !slices.ContainsFunc(leftOut, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			saved.Entries = append(saved.Entries, entry{key, kv.Value})
		}
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, errors.Unwrap(err)) // Its own path is that of a temporary file.
	}
	defer os.Remove(file.Name())
	if err := errors.Join(gob.NewEncoder(file).Encode(saved), file.Close()); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}

// Load puts a checkpoint's keys in etcd.
func Load(ctx context.Context, etcd clientv3.KV, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the checkpoint: %w", err)
	}
	defer file.Close()
	var saved contents
	if err := gob.NewDecoder(file).Decode(&saved); err != nil || saved.Format != format {
		return fmt.Errorf("%s is damaged, or not a checkpoint", path)
	}
	for _, batch := range batches(saved.Entries) {
		if _, err := etcd.Txn(ctx).Then(batch...).Commit(); err != nil {
			return fmt.Errorf("loading the checkpoint %s: %w", path, err)
		}
	}
	return nil
}

func batches(entries []entry) (all [][]clientv3.Op) {
	var size int
	for _, e := range entries {
		if size += len(e.Value); len(all) == 0 || len(all[len(all)-1]) == batchKeys || size > batchBytes {
			all, size = append(all, nil), len(e.Value)
		}
		all[len(all)-1] = append(all[len(all)-1], clientv3.OpPut(e.Key, string(e.Value)))
	}
	return all
}

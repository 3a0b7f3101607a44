package chaos

import (
	"context"
	"fmt"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// conclude lists the objects for the last time, and lets the watchers get that far. The list counts as one more
// read of every object, so a write that vanished after its last reader is still found out.
func (r *run) conclude(ctx context.Context, watchers []*watcher) error {
	last := r.newClient(r.Clients + 1)
	var marker operation
	for n := 0; marker.outcome != done && n < 100; n++ {
		marker = last.perform(operation{client: last.id, verb: create, key: fmt.Sprint("end-", n), value: fmt.Sprint("end.", n)})
	}
	var err error
	sent := r.now()
	if !r.await(ctx, func(ctx context.Context) bool { r.history.final, err = listAll(ctx, last.writer); return err == nil }) {
		return fmt.Errorf("the last list: %w", err)
	}
	answered := r.now()
	r.audit(r.history.final, sent)
	r.record(func(h *history) {
		for key := range h.byObject() {
			read := operation{client: last.id, verb: list, key: key, outcome: notFound, sent: sent, answered: answered}
			if found, ok := h.final.objects[key]; ok {
				read.outcome, read.value, read.revision = done, found.value, found.revision
			}
			h.operations = append(h.operations, read)
		}
	})
	behind := func(w *watcher) bool { return w.reached.Load() < marker.revision }
	if !r.await(ctx, func(context.Context) bool { return !slices.ContainsFunc(watchers, behind) }) {
		r.mishap("a watcher never got as far as revision %d", marker.revision)
	}
	return nil
}

// hashMembers asks each member for the hash of its own copy, at one revision. It asks again while a member is
// behind, or between two members' compactions, but never because the hashes differ.
func (r *run) hashMembers(ctx context.Context) (hashes []hash, err error) {
	status, absent := r.cluster.EtcdStatus(ctx)
	if absent != nil {
		return nil, nil
	}
	etcd, err := clientv3.New(clientv3.Config{Endpoints: r.cluster.EtcdEndpoints(), Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	defer etcd.Close()
	r.await(ctx, func(ctx context.Context) bool {
		hashes = nil
		var revision int64 // the first member's latest
		for _, m := range status.Members {
			answer, err := etcd.HashKV(ctx, m.Endpoint, revision)
			if err != nil {
				hashes = append(hashes, hash{member: m.Name, err: err})
				continue
			}
			revision = answer.HashRevision
			hashes = append(hashes, hash{member: m.Name, compacted: answer.CompactRevision, revision: revision, sum: answer.Hash})
			if len(hashes) == 1 {
				sleep(ctx, r.election/2) // for the others to get that far
			}
		}
		return !slices.ContainsFunc(hashes, func(h hash) bool { return h.err != nil || h.compacted != hashes[0].compacted })
	})
	return hashes, nil
}

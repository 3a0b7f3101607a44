package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// maxOps stays under etcd's limit of 128 operations in a transaction.
const maxOps = 120

// Op changes one key, provided that nobody else has.
type Op struct {
	Key      string
	Revision int64  // what the key's revision must be; 0 if it must be absent
	Value    []byte // nil deletes the key
}

// Commit applies all of the operations or none, at most once, and returns their revision. If a key is
// not as expected the error is a *Conflict. It gives the cache a moment to see the write, so that a
// new role, namespace or CRD holds for the very next request.
func (s *Store) Commit(ctx context.Context, ops ...Op) (int64, error) {
	// etcd takes up to 100 ms to notice a watch that begins behind it, so the very first write lets the watch go first.
	select {
	case <-s.watching:
	case <-time.After(attemptTime):
	}
	revision, err := s.commit(ctx, ops)
	if err == nil {
		_ = s.Await(ctx, revision, cacheTime) // The write stands, however far behind the cache is.
	}
	return revision, err
}

// Seed creates those of the keys that are absent. It is for use before Run.
func (s *Store) Seed(ctx context.Context, ops []Op) error {
	for {
		ops = slices.DeleteFunc(ops, func(op Op) bool { return s.Cached(op.Key) != nil })
		if len(ops) == 0 {
			return nil
		}
		for batch := range slices.Chunk(ops, maxOps) {
			// A conflict is another server that is starting too.
			if _, err := s.commit(ctx, batch); err != nil && !errors.As(err, new(*Conflict)) {
				return err
			}
		}
		if err := s.load(ctx); err != nil {
			return err
		}
	}
}

// commit sends the transaction until it is answered. Raft silently drops a proposal whose leader dies,
// so silence tells nothing; the receipt makes it safe to send again.
func (s *Store) commit(ctx context.Context, ops []Op) (revision int64, err error) {
	receipt := s.receipts.take()
	defer s.receipts.put(receipt)
	inDoubt := false
	err = insist(ctx, attemptTime, func(ctx context.Context) (err error) {
		revision, err = s.send(ctx, ops, receipt, inDoubt)
		inDoubt = inDoubt || passing(err) && !neverProposed(err)
		return err
	})
	switch {
	case inDoubt && (errors.Is(err, ErrNoQuorum) || err != nil && ctx.Err() != nil):
		return 0, ErrOutcomeUnknown
	case errors.Is(err, rpctypes.ErrNoSpace):
		return s.commitWhenFull(ctx, ops, err)
	}
	return revision, translate(err)
}

func (s *Store) send(ctx context.Context, ops []Op, receipt *receipt, inDoubt bool) (int64, error) {
	for {
		guards, writes, reads := transaction(ops)
		// The receipt is written first, so that the cache knows whose the other keys are when it sees them.
		writes = slices.Insert(writes, 0, receipt.sign())
		reads = append(reads, clientv3.OpGet(receipt.key))
		if inDoubt {
			reads = append(reads, receipt.void())
		}
		answer, err := s.etcd.Txn(ctx).If(append(guards, receipt.guard())...).Then(writes...).Else(reads...).Commit()
		if err != nil {
			return 0, err
		}
		if answer.Succeeded {
			receipt.revision = answer.Header.Revision
			return receipt.revision, nil
		}
		if receipt.signed(answer.Responses[len(ops)].GetResponseRange().Kvs) {
			return receipt.revision, nil // The rival was our own earlier attempt.
		}
		if conflict := findConflict(ops, answer); conflict != nil {
			return 0, conflict
		}
		// Only the receipt was not as we thought, and now we know better.
	}
}

// commitWhenFull lets deletions through, without a receipt, since they are the way out of a full database.
func (s *Store) commitWhenFull(ctx context.Context, ops []Op, full error) (int64, error) {
	if slices.ContainsFunc(ops, func(op Op) bool { return op.Value != nil }) {
		return 0, fmt.Errorf("%w: delete objects, then compact, defragment and disarm the alarm with etcdctl", full)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	guards, writes, reads := transaction(ops)
	answer, err := s.etcd.Txn(ctx).If(guards...).Then(writes...).Else(reads...).Commit()
	switch {
	case err != nil:
		return 0, ErrOutcomeUnknown
	case !answer.Succeeded:
		return 0, findConflict(ops, answer)
	}
	return answer.Header.Revision, nil
}

// transaction spells the operations as etcd's if, then and else.
func transaction(ops []Op) (guards []clientv3.Cmp, writes, reads []clientv3.Op) {
	guards = make([]clientv3.Cmp, 0, len(ops)+1)
	writes, reads = make([]clientv3.Op, 0, len(ops)+1), make([]clientv3.Op, 0, len(ops)+1)
	for _, op := range ops {
		guards = append(guards, clientv3.Compare(clientv3.ModRevision(op.Key), "=", op.Revision))
		reads = append(reads, clientv3.OpGet(op.Key))
		if op.Value == nil {
			writes = append(writes, clientv3.OpDelete(op.Key))
		} else {
			writes = append(writes, clientv3.OpPut(op.Key, string(op.Value)))
		}
	}
	return guards, writes, reads
}

// findConflict returns the first key whose guard failed, or nil.
func findConflict(ops []Op, answer *clientv3.TxnResponse) *Conflict {
	for i, op := range ops {
		conflict := &Conflict{Key: op.Key, Revision: answer.Header.Revision}
		var found int64
		if kvs := answer.Responses[i].GetResponseRange().Kvs; len(kvs) > 0 {
			conflict.Current, found = entryOf(kvs[0]), kvs[0].ModRevision
		}
		if found != op.Revision {
			return conflict
		}
	}
	return nil
}

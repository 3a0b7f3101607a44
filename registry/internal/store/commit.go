package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// Commit applies all of the operations or none, at most once, and returns their revision. If a key is
// not as expected the error is a *Conflict. It gives the cache a moment to see the write, so that a
// new role, namespace or CRD holds for the very next request.
func (s *Store) Commit(ctx context.Context, ops ...Op) (int64, error) {
	// etcd takes up to 100 ms to notice a watch that begins behind it, so the very first write lets the watch go first.
	select {
	case <-s.watching:
	case <-time.After(attemptTime):
	}
	for i := range ops {
		if op := &ops[i]; op.Memo != nil {
			s.writing.Store(op.Key, op)
			defer s.writing.CompareAndDelete(op.Key, op)
		}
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
		for _, op := range ops {
			if entry := s.Cached(op.Key); entry != nil && bytes.Equal(entry.Value, op.Value) {
				entry.SetMemo(op.Memo)
			}
		}
	}
}

// commit sends the transaction until it is answered. Raft silently drops a proposal whose leader dies,
// so silence tells nothing; the receipt makes it safe to send again.
//
// A caller who hangs up cannot call back what was sent, so that is followed to its end, and the outcome is known.
func (s *Store) commit(caller context.Context, ops []Op) (revision int64, err error) {
	if err := caller.Err(); err != nil {
		return 0, err
	}
	ctx, cancel := s.detach(caller)
	defer cancel()
	txn, receipt := newTransaction(ops), s.receipts.take()
	defer s.receipts.put(receipt)
	unanswered := false // a copy may be on its way
	err = retry(ctx, attemptTime, func(ctx context.Context) (err error) {
		revision, err = s.send(ctx, txn, receipt, unanswered)
		unanswered = unanswered || transient(err) && !neverProposed(err)
		if !unanswered && transient(err) && caller.Err() != nil {
			cancel()
		}
		return err
	})
	switch {
	case err == nil, errors.As(err, new(*Conflict)), errors.Is(translate(err), ErrTooLarge):
		return revision, translate(err)
	case unanswered && (errors.Is(err, ErrNoQuorum) || ctx.Err() != nil):
		return 0, ErrOutcomeUnknown
	case errors.Is(err, ErrNoQuorum), transient(err):
		return 0, err
	}
	// An error need not mean that nothing happened. The write that fills the database is applied, and then refused.
	switch signed, unread := s.checkReceipt(ctx, receipt); {
	case signed:
		return receipt.revision, nil
	case unanswered, unread != nil:
		return 0, fmt.Errorf("%w; then: %w", ErrOutcomeUnknown, err)
	case errors.Is(err, rpctypes.ErrNoSpace):
		return s.commitWhenFull(ctx, ops, err)
	}
	return 0, err
}

// detach returns a context that ends at the caller's deadline or when the store stops, and not when the caller cancels.
func (s *Store) detach(caller context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := caller.Deadline(); ok {
		return context.WithDeadline(s.running, deadline)
	}
	return context.WithCancel(s.running)
}

func (s *Store) send(ctx context.Context, txn *transaction, receipt *receipt, unanswered bool) (int64, error) {
	for {
		guards, writes, reads := txn.clauses()
		// The receipt is written first, so that the cache knows whose the other keys are when it sees them.
		writes = slices.Insert(writes, 0, receipt.sign())
		reads = slices.Insert(reads, 0, clientv3.OpGet(receipt.key))
		if unanswered {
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
		if receipt.signed(answer.Responses[0].GetResponseRange().Kvs) {
			return receipt.revision, nil // The rival was our own earlier attempt.
		}
		if conflict := txn.conflict(answer); conflict != nil {
			return 0, conflict
		}
		// The caller's keys are as expected. Only our own guards were out of date, and now we know better.
	}
}

// checkReceipt asks etcd whether the write was applied.
func (s *Store) checkReceipt(ctx context.Context, receipt *receipt) (signed bool, err error) {
	err = retry(ctx, attemptTime, func(ctx context.Context) error {
		answer, err := s.etcd.Get(ctx, receipt.key)
		signed = err == nil && receipt.signed(answer.Kvs)
		return err
	})
	return signed, err
}

// commitWhenFull lets deletions through, without a receipt, since they are the way out of a full database.
func (s *Store) commitWhenFull(ctx context.Context, ops []Op, full error) (int64, error) {
	if slices.ContainsFunc(ops, func(op Op) bool { return op.Value != nil }) {
		return 0, fmt.Errorf("%w: delete objects, then compact, defragment and disarm the alarm with etcdctl", full)
	}
	ctx, cancel := context.WithTimeout(ctx, quorumTimeout)
	defer cancel()
	for txn := newTransaction(ops); ; {
		guards, writes, reads := txn.clauses()
		answer, err := s.etcd.Txn(ctx).If(guards...).Then(writes...).Else(reads...).Commit()
		if err != nil {
			return 0, fmt.Errorf("%w; then: %w", ErrOutcomeUnknown, err)
		}
		if answer.Succeeded {
			return answer.Header.Revision, nil
		}
		if conflict := txn.conflict(answer); conflict != nil {
			return 0, conflict
		}
	}
}

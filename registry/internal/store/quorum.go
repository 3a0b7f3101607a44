package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/raft/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// quorumTimeout outlasts an election, so a client never notices one, and is short of etcd's own 5 s.
	quorumTimeout = 4 * time.Second
	// attemptTime is how long a member may stay silent before the request is sent again.
	attemptTime = time.Second
	retryPause  = 10 * time.Millisecond
)

// retry repeats a request to etcd until it is answered. If none comes in time, there is no quorum.
func retry(ctx context.Context, each time.Duration, attempt func(context.Context) error) error {
	deadline := time.Now().Add(quorumTimeout)
	for {
		// A member that knows of no leader then refuses at once, where it would have kept us waiting.
		try, cancel := context.WithTimeout(clientv3.WithRequireLeader(ctx), min(each, time.Until(deadline)))
		err := attempt(try)
		cancel()
		switch {
		case !transient(err):
			return err
		case !pause(ctx, retryPause):
			return ctx.Err()
		case time.Now().After(deadline):
			return ErrNoQuorum
		}
	}
}

// transient reports whether an error is about the state of the cluster, not about the request.
func transient(err error) bool {
	if err == nil || errors.As(err, new(*Conflict)) {
		return false
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || neverProposed(err) {
		return true
	}
	code := status.Code(err)
	if known, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = known.Code()
	}
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled || isRaftError(err, raft.ErrStopped)
}

// neverProposed reports whether a member turned a write away before it could enter the Raft log.
func neverProposed(err error) bool {
	return errors.Is(err, rpctypes.ErrNoLeader) || errors.Is(err, rpctypes.ErrTooManyRequests) || isRaftError(err, raft.ErrProposalDropped)
}

// isRaftError compares by text, since etcd passes Raft's errors on with no code of their own.
func isRaftError(err, target error) bool { return status.Convert(err).Message() == target.Error() }

// A round asks a quorum for the current revision, on behalf of every reader who came before it began.
// A reader may not join a round under way: its answer could predate a write that the reader knows of.
type round struct {
	done     chan struct{}
	revision int64
	err      error
}

type rounds struct {
	mu     sync.Mutex
	next   *round
	wanted chan struct{}
}

func (r *rounds) join() *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next == nil {
		r.next = &round{done: make(chan struct{})}
		r.wanted <- struct{}{}
	}
	return r.next
}

func (r *rounds) begin() *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.next
	r.next = nil
	return next
}

func (s *Store) answerRounds(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.rounds.wanted:
		}
		round := s.rounds.begin()
		try, cancel := context.WithTimeout(clientv3.WithRequireLeader(ctx), attemptTime)
		// Any read will do, since each answer carries the revision. This one finds nothing.
		answer, err := s.etcd.Get(try, receiptPrefix)
		cancel()
		if round.err = err; err == nil {
			round.revision = answer.Header.Revision
		}
		close(round.done)
	}
}

// Confirm returns a revision that includes every write acknowledged before the call. It takes a quorum.
func (s *Store) Confirm(ctx context.Context) (revision int64, err error) {
	err = retry(ctx, quorumTimeout, func(ctx context.Context) error {
		round := s.rounds.join()
		select {
		case <-round.done:
			revision = round.revision
			return round.err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return revision, err
}

package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/raft/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

// delay keeps a transaction on its way, and tells its sender that the leader has changed.
func delay(late *etcdtest.Send) etcdtest.Hook {
	return func(send etcdtest.Send) (*clientv3.TxnResponse, error) {
		*late = send
		return nil, rpctypes.ErrLeaderChanged
	}
}

func TestAWriteHappensOnceWhateverBecomesOfItsFirstCopy(t *testing.T) {
	f := start(t)
	for name, hook := range map[string]etcdtest.Hook{
		"lost":                 etcdtest.Refuse(rpctypes.ErrLeaderChanged),
		"dropped by Raft":      etcdtest.Refuse(status.Error(codes.Unknown, raft.ErrProposalDropped.Error())),
		"refused, no leader":   etcdtest.Refuse(rpctypes.ErrNoLeader),
		"applied, no answer":   etcdtest.LoseAnswer(context.DeadlineExceeded),
		"applied, Raft stops":  etcdtest.LoseAnswer(status.Error(codes.Unknown, raft.ErrStopped.Error())),
		"applied, then full":   etcdtest.LoseAnswer(rpctypes.ErrNoSpace),
		"applied, then failed": etcdtest.LoseAnswer(status.Error(codes.Unknown, "disk on fire")),
	} {
		key := things + name
		f.OnTxn(key, hook)
		revision, err := f.Commit(t.Context(), create(key))
		if found := f.stored(key); err != nil || len(found) != 1 || found[0].Version != 1 || found[0].ModRevision != revision {
			t.Errorf("%s: Commit = %d, %v, and etcd holds %v", name, revision, err, found)
		}
	}
}

func TestASecondCopyDoesNotBringBackWhatWasDeletedSinceTheFirst(t *testing.T) {
	f := start(t)
	f.OnTxn(keyA, etcdtest.LoseAnswer(rpctypes.ErrLeaderChanged), etcdtest.Before(func() { f.rivalDeletes(keyA) }))
	f.mustCommit(create(keyA))
	f.wantAbsent(keyA)
}

func TestALateCopyOfAWriteThatSucceededDoesNothing(t *testing.T) {
	f := start(t)
	var late etcdtest.Send
	f.OnTxn(keyA, delay(&late))
	f.mustCommit(create(keyA))
	f.rivalDeletes(keyA)
	_, err := late()
	f.check(err)
	f.wantAbsent(keyA)
}

func TestALateCopyOfAWriteThatWasRefusedDoesNothing(t *testing.T) {
	f := start(t)
	f.rivalPuts(keyA)
	var late etcdtest.Send
	f.OnTxn(keyA, delay(&late))
	_ = f.wantConflict(keyA, create(keyA))
	f.rivalDeletes(keyA)
	_, err := late()
	f.check(err)
	f.wantAbsent(keyA)
}

func TestAnEarlierWritesSignatureDoesNotPassForThisOnes(t *testing.T) {
	f := start(t)
	f.mustCommit(create(keyA))
	_ = f.wantConflict(keyA, create(keyA))

	restarted, err := Open(t.Context(), f.rival, "test", f.logger)
	f.check(err)
	if _, err := restarted.commit(t.Context(), []Op{create(keyA)}); !errors.As(err, new(*Conflict)) {
		t.Errorf("after a restart, Commit = %v, want a conflict", err)
	}
	if _, err := restarted.commit(t.Context(), []Op{create(keyB)}); err != nil {
		t.Errorf("after a restart, Commit = %v", err)
	}
	if receipts := f.stored(receiptPrefix); len(receipts) != 1 {
		t.Errorf("writes that never overlapped left %d receipts", len(receipts))
	}
}

func TestWithoutQuorumAWriteSaysWhetherItMayStillHappen(t *testing.T) {
	for name, test := range map[string]struct{ first, want error }{
		"never proposed": {rpctypes.ErrNoLeader, ErrNoQuorum},
		"proposed":       {rpctypes.ErrTimeout, ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			f.OnTxn(keyA, etcdtest.Refuse(test.first))
			f.OnTxn(keyA, slices.Repeat([]etcdtest.Hook{etcdtest.Refuse(rpctypes.ErrNoLeader)}, int(quorumTimeout/retryPause)+1)...)
			if _, err := f.Commit(t.Context(), create(keyA)); !errors.Is(err, test.want) {
				t.Errorf("Commit = %v, want %v", err, test.want)
			}
		})
	}
}

func TestAnErrorOfEtcdsOwnIsNotLostQuorum(t *testing.T) {
	f := start(t)
	failure := status.Error(codes.Unknown, "disk on fire")
	f.OnTxn(keyA, etcdtest.Refuse(failure))
	if _, err := f.Commit(t.Context(), create(keyA)); !errors.Is(err, failure) || strings.Contains(err.Error(), "quorum") {
		t.Errorf("Commit = %v, want %v", err, failure)
	}
	f.OnTxn(keyA, etcdtest.Refuse(rpctypes.ErrTimeout), etcdtest.Refuse(rpctypes.ErrNoSpace))
	if _, err := f.Commit(t.Context(), create(keyA)); !errors.Is(err, ErrOutcomeUnknown) {
		t.Errorf("with a copy on its way, Commit = %v, want %v", err, ErrOutcomeUnknown)
	}
}

func TestACallerWhoHangsUpLearnsTheOutcome(t *testing.T) {
	f := start(t)
	hangUpDuring := func(key string, hook etcdtest.Hook) error {
		ctx, hangUp := context.WithTimeout(t.Context(), time.Minute)
		defer hangUp()
		f.OnTxn(key, func(send etcdtest.Send) (*clientv3.TxnResponse, error) {
			hangUp()
			return hook(send)
		})
		_, err := f.Commit(ctx, create(key))
		return err
	}
	if err := hangUpDuring(keyA, etcdtest.LoseAnswer(rpctypes.ErrLeaderChanged)); err != nil {
		t.Errorf("a write that was applied: Commit = %v", err)
	}
	if err := hangUpDuring(keyB, etcdtest.Refuse(rpctypes.ErrNoLeader)); !errors.Is(err, context.Canceled) {
		t.Errorf("a write that etcd never saw: Commit = %v", err)
	}
	f.wantAbsent(keyB)
}

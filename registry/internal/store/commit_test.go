package store

import (
	"errors"
	"log/slog"
	"strconv"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

func TestACommitIsAllOrNothing(t *testing.T) {
	f := start(t)
	theirs := f.rivalPuts(keyB)
	conflict := f.wantConflict(keyB, create(keyA), Op{Key: keyB, Revision: theirs - 1})
	if conflict.Current.Revision != theirs || string(conflict.Current.Value) != "theirs" {
		t.Errorf("the conflict holds %+v", conflict.Current)
	}
	f.wantAbsent(keyA)
	f.mustCommit(create(keyA), Op{Key: keyB, Revision: theirs})
	f.wantAbsent(keyB)
}

func TestAGuardChangesNothing(t *testing.T) {
	f := start(t)
	_ = f.wantConflict(keyB, create(keyA), Op{Key: keyB, Revision: 1, GuardOnly: true})
	theirs := f.rivalPuts(keyB)
	f.mustCommit(create(keyA), Op{Key: keyB, Revision: theirs, GuardOnly: true})
	if found := f.stored(keyB); len(found) != 1 || found[0].ModRevision != theirs {
		t.Errorf("etcd holds %v, want the key at revision %d", found, theirs)
	}
}

func TestThousandsOfClaimsAreOneCommit(t *testing.T) {
	f := start(t)
	const count = 2768 // every node port
	ops := []Op{create(keyA)}
	for i := range count {
		ops = append(ops, create(claimPrefix+"n/"+strconv.Itoa(i)))
	}
	last, unrelated := ops[count].Key, claimPrefix+"unrelated"
	f.rivalPuts(unrelated)

	// The first attempt only reads the claims. The rival comes between that and the second.
	f.OnTxn(keyA, etcdtest.Before(func() {}), etcdtest.Before(func() { f.rivalPuts(last) }))
	_ = f.wantConflict(last, ops...)
	f.wantAbsent(keyA)
	f.rivalDeletes(last)

	f.OnTxn(keyA, etcdtest.Before(func() {}), etcdtest.Before(func() { f.rivalPuts(unrelated) }))
	revision := f.mustCommit(ops...)
	if found := f.stored(claimPrefix + "n/"); len(found) != count || found[0].ModRevision != revision {
		t.Fatalf("etcd holds %d claims, want %d at revision %d", len(found), count, revision)
	}
	for i := range ops {
		ops[i].Revision, ops[i].Value = revision, nil
	}
	f.mustCommit(ops...)
	f.wantAbsent(claimPrefix + "n/")
}

func TestAFullDatabaseHoldsJustWhatWasAcknowledged(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t, rival: etcdtest.Start(t, etcd.Config{Members: 1, QuotaBytes: 1 << 20}).Client()}
	s, err := Open(t.Context(), f.rival, "test", slog.New(slog.DiscardHandler))
	f.check(err)
	var undo []Op
	for err == nil {
		op := Op{Key: things + strconv.Itoa(len(undo)), Value: make([]byte, 100<<10)}
		if op.Revision, err = s.commit(t.Context(), []Op{op}); err == nil {
			undo = append(undo, Op{Key: op.Key, Revision: op.Revision})
		}
	}
	if held := len(f.stored(things)); !errors.Is(err, rpctypes.ErrNoSpace) || held != len(undo) {
		t.Fatalf("after %d writes Commit = %v, and etcd holds %d", len(undo), err, held)
	}
	_, err = s.commit(t.Context(), undo[:1])
	f.check(err)
	f.wantAbsent(undo[0].Key)
}

func TestSeedKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	f := &fixture{t: t, rival: etcdtest.New(t, 1).Client()}
	s, err := Open(t.Context(), f.rival, "test", slog.New(slog.DiscardHandler))
	f.check(err)
	var ops []Op
	for i := range 2 * maxOps {
		ops = append(ops, create(things+strconv.Itoa(i)))
	}
	taken := ops[7].Key
	f.rivalPuts(taken) // after Open, as another server that is starting would
	f.check(s.Seed(t.Context(), ops))
	if got, value := s.Count(things), string(s.Cached(taken).Value); got != 2*maxOps || value != "theirs" {
		t.Errorf("%d keys, and the rival's holds %q", got, value)
	}
}

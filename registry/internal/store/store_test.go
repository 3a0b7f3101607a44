package store

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
)

const (
	things     = "/registry/things/"
	keyA, keyB = things + "a", things + "b"
)

// A fixture is a running store, with a way to come between it and etcd, and another writer beside it.
type fixture struct {
	*Store
	*etcdtest.Interceptor
	t     *testing.T
	rival *clientv3.Client
}

func start(t *testing.T) *fixture { return startWith(t, func(*clientv3.Client) {}) }

func startWith(t *testing.T, alter func(*clientv3.Client)) *fixture {
	t.Parallel()
	f := &fixture{t: t, rival: etcdtest.New(t, 1).Client()}
	f.Interceptor = etcdtest.Intercept(f.rival)
	alter(f.Client)
	var err error
	f.Store, err = Open(t.Context(), f.Client, "test", slog.New(slog.DiscardHandler))
	f.check(err)
	ctx, stop := context.WithCancel(context.Background())
	go f.Run(ctx, time.Hour)
	t.Cleanup(func() { stop(); <-f.Stopped() })
	return f
}

func create(key string) Op { return Op{Key: key, Value: []byte("ours")} }

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) mustCommit(ops ...Op) int64 {
	f.t.Helper()
	revision, err := f.Commit(f.t.Context(), ops...)
	f.check(err)
	return revision
}

func (f *fixture) wantConflict(key string, ops ...Op) *Conflict {
	f.t.Helper()
	_, err := f.Commit(f.t.Context(), ops...)
	conflict, _ := errors.AsType[*Conflict](err)
	if conflict == nil || conflict.Key != key {
		f.t.Fatalf("Commit = %v, want a conflict over %s", err, key)
	}
	return conflict
}

func (f *fixture) rivalPuts(key string) int64 {
	f.t.Helper()
	answer, err := f.rival.Put(f.t.Context(), key, "theirs")
	f.check(err)
	return answer.Header.Revision
}

func (f *fixture) rivalDeletes(key string) {
	f.t.Helper()
	_, err := f.rival.Delete(f.t.Context(), key)
	f.check(err)
}

// stored returns what etcd holds under a prefix.
func (f *fixture) stored(prefix string) []*mvccpb.KeyValue {
	f.t.Helper()
	answer, err := f.rival.Get(f.t.Context(), prefix, clientv3.WithPrefix())
	f.check(err)
	return answer.Kvs
}

func (f *fixture) wantAbsent(prefix string) {
	f.t.Helper()
	if found := f.stored(prefix); len(found) > 0 {
		f.t.Fatalf("etcd holds %s, which should be absent", found[0].Key)
	}
}

func (f *fixture) reach(revision int64) {
	f.t.Helper()
	f.check(f.Await(f.t.Context(), revision, time.Minute))
}

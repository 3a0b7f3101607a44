package store

import (
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// By default etcd takes 128 guards and 128 writes in a transaction. One that is nested gets what its parent leaves.
const (
	maxOps    = 120
	nestedOps = 60
)

// Op changes one key, provided that nobody else has.
type Op struct {
	Key      string
	Revision int64  // what the key's revision must be; 0 if it must be absent
	Value    []byte // nil deletes the key
	Memo     any    // for the entry to start with
	// GuardOnly leaves the key as it is. The other operations still depend on its revision.
	GuardOnly bool
}

// A transaction spells operations as etcd's if, then and else.
//
// There may be more claims than etcd takes guards: a Service can hold thousands of node ports. Then we compare
// their revisions ourselves, with what a failed attempt has read, and they share one guard: that no claim at all
// has been written since. That guard misses a deletion, which can do no harm, as a claim is only created or deleted.
type transaction struct {
	ops      []Op
	claims   []Op
	compared int64 // the revision at which the claims were as expected
}

func newTransaction(ops []Op) *transaction {
	if len(ops) <= maxOps {
		return &transaction{ops: ops}
	}
	t := &transaction{}
	for _, op := range ops {
		if strings.HasPrefix(op.Key, claimPrefix) {
			t.claims = append(t.claims, op)
		} else {
			t.ops = append(t.ops, op)
		}
	}
	return t
}

func (t *transaction) clauses() (guards []clientv3.Cmp, writes, reads []clientv3.Op) {
	guards, reads = make([]clientv3.Cmp, 0, len(t.ops)+1), make([]clientv3.Op, 0, len(t.ops)+1)
	for _, op := range t.ops {
		guards = append(guards, clientv3.Compare(clientv3.ModRevision(op.Key), "=", op.Revision))
		reads = append(reads, clientv3.OpGet(op.Key))
	}
	writes = writesOf(t.ops)
	if len(t.claims) > 0 {
		guards = append(guards, clientv3.Compare(clientv3.ModRevision(claimPrefix), "<", t.compared+1).WithPrefix())
		reads = append(reads, clientv3.OpGet(claimPrefix, clientv3.WithPrefix()))
	}
	for some := range slices.Chunk(t.claims, nestedOps) {
		writes = append(writes, clientv3.OpTxn(nil, writesOf(some), nil))
	}
	return guards, writes, reads
}

func writesOf(ops []Op) []clientv3.Op {
	writes := make([]clientv3.Op, 0, len(ops)+1)
	for _, op := range ops {
		switch {
		case op.GuardOnly:
		case op.Value == nil:
			writes = append(writes, clientv3.OpDelete(op.Key))
		default:
			writes = append(writes, clientv3.OpPut(op.Key, string(op.Value)))
		}
	}
	return writes
}

// conflict returns the first key that a failed attempt found at another revision. With nil, another may succeed.
func (t *transaction) conflict(answer *clientv3.TxnResponse) *Conflict {
	found := map[string]*mvccpb.KeyValue{}
	for _, read := range answer.Responses {
		for _, kv := range read.GetResponseRange().GetKvs() {
			found[string(kv.Key)] = kv
		}
	}
	for _, op := range slices.Concat(t.ops, t.claims) {
		if kv := found[op.Key]; kv.GetModRevision() != op.Revision {
			conflict := &Conflict{Key: op.Key, Revision: answer.Header.Revision}
			if kv != nil {
				conflict.Current = entryOf(kv)
			}
			return conflict
		}
	}
	t.compared = answer.Header.Revision
	return nil
}

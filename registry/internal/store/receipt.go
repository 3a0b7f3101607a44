package store

import (
	"strconv"
	"sync"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

const receiptPrefix = "/minikube-api/receipts/"

// A receipt is a key that a transaction both guards and signs. The guard lets only one copy of the
// transaction through, and the signature tells a later copy that the one who beat it was itself.
// Without that, a create sent twice would be told that its own object already exists.
type receipt struct {
	key       string
	revision  int64 // as last seen
	signature string
}

func (r *receipt) guard() clientv3.Cmp {
	return clientv3.Compare(clientv3.ModRevision(r.key), "=", r.revision)
}

func (r *receipt) sign() clientv3.Op { return clientv3.OpPut(r.key, r.signature) }

// void spoils an unsigned receipt, so that a copy still on its way cannot apply after we report a conflict.
func (r *receipt) void() clientv3.Op {
	return clientv3.OpTxn([]clientv3.Cmp{r.guard()}, []clientv3.Op{clientv3.OpPut(r.key, "void")}, nil)
}

// signed takes note of the receipt as etcd has it, and reports whether it bears this write's signature.
func (r *receipt) signed(found []*mvccpb.KeyValue) bool {
	if len(found) == 0 {
		r.revision = 0
		return false
	}
	r.revision = found[0].ModRevision
	return string(found[0].Value) == r.signature
}

// receipts lends a key to each write in flight, so there are only as many as ever ran at once.
type receipts struct {
	prefix string
	run    string // tells this process's signatures from those of an earlier one

	mu           sync.Mutex
	free         []*receipt
	keys, writes int
}

func (rs *receipts) take() *receipt {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.free) == 0 {
		rs.keys++
		rs.free = append(rs.free, &receipt{key: rs.prefix + strconv.Itoa(rs.keys)})
	}
	r := rs.free[len(rs.free)-1]
	rs.free = rs.free[:len(rs.free)-1]
	rs.writes++
	r.signature = rs.run + strconv.Itoa(rs.writes)
	return r
}

func (rs *receipts) put(r *receipt) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.free = append(rs.free, r)
}

package etcdtest

import (
	"context"
	"slices"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Send sends one copy of a transaction to etcd. It may be called at any later time, and more than once.
type Send func() (*clientv3.TxnResponse, error)

// A Hook stands in for one transaction. It can lose it, lose its answer, keep it for later or let a rival go first.
type Hook func(Send) (*clientv3.TxnResponse, error)

// Interceptor is a client of a real etcd, through which a test makes a race or a failure happen at an exact moment.
type Interceptor struct {
	Client *clientv3.Client
	etcd   *clientv3.Client

	mu       sync.Mutex
	hooks    map[string][]Hook
	afterGet func()
}

// Intercept wraps a client. With no hooks it changes nothing.
func Intercept(etcd *clientv3.Client) *Interceptor {
	i := &Interceptor{Client: clientv3.NewCtxClient(etcd.Ctx()), etcd: etcd, hooks: map[string][]Hook{}}
	i.Client.KV, i.Client.Watcher, i.Client.Maintenance = interceptedKV{etcd.KV, i}, etcd.Watcher, etcd.Maintenance
	return i
}

// OnTxn gives the hooks, one each, to the next transactions that guard the key.
func (i *Interceptor) OnTxn(key string, hooks ...Hook) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.hooks[key] = append(i.hooks[key], hooks...)
}

// OnGet calls a function once, after etcd has answered the next read and before the reader hears of it.
func (i *Interceptor) OnGet(after func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.afterGet = after
}

// Before lets something happen just ahead of a transaction.
func Before(rival func()) Hook {
	return func(send Send) (*clientv3.TxnResponse, error) {
		rival()
		return send()
	}
}

// Refuse fails a transaction without sending it.
func Refuse(err error) Hook { return func(Send) (*clientv3.TxnResponse, error) { return nil, err } }

// LoseAnswer sends a transaction, and reports an error in place of its answer.
func LoseAnswer(err error) Hook {
	return func(send Send) (*clientv3.TxnResponse, error) {
		_, _ = send()
		return nil, err
	}
}

func (i *Interceptor) takeHook(guards []clientv3.Cmp) Hook {
	i.mu.Lock()
	defer i.mu.Unlock()
	for n := range guards {
		key := string(guards[n].KeyBytes())
		if hooks := i.hooks[key]; len(hooks) > 0 {
			i.hooks[key] = hooks[1:]
			return hooks[0]
		}
	}
	return nil
}

type interceptedKV struct {
	clientv3.KV
	by *Interceptor
}

func (kv interceptedKV) Get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	kv.by.mu.Lock()
	after := kv.by.afterGet
	kv.by.afterGet = nil
	kv.by.mu.Unlock()
	if after != nil {
		defer after()
	}
	return kv.KV.Get(ctx, key, options...)
}

func (kv interceptedKV) Txn(ctx context.Context) clientv3.Txn {
	return &interceptedTxn{ctx: ctx, by: kv.by}
}

type interceptedTxn struct {
	ctx             context.Context
	by              *Interceptor
	guards          []clientv3.Cmp
	then, otherwise []clientv3.Op
}

func (t *interceptedTxn) If(guards ...clientv3.Cmp) clientv3.Txn {
	t.guards = slices.Clone(guards)
	return t
}

func (t *interceptedTxn) Then(ops ...clientv3.Op) clientv3.Txn {
	t.then = slices.Clone(ops)
	return t
}

func (t *interceptedTxn) Else(ops ...clientv3.Op) clientv3.Txn {
	t.otherwise = slices.Clone(ops)
	return t
}

func (t *interceptedTxn) Commit() (*clientv3.TxnResponse, error) {
	send := func(ctx context.Context) (*clientv3.TxnResponse, error) {
		return t.by.etcd.Txn(ctx).If(t.guards...).Then(t.then...).Else(t.otherwise...).Commit()
	}
	if hook := t.by.takeHook(t.guards); hook != nil {
		return hook(func() (*clientv3.TxnResponse, error) { return send(context.WithoutCancel(t.ctx)) })
	}
	return send(t.ctx)
}

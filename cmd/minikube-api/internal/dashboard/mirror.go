package dashboard

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

const (
	registryPrefix = "/registry/"
	// linger is how long the mirror is kept after the last look.
	linger   = 30 * time.Second
	loadPage = 1000
)

var errNoMember = errors.New("no etcd member is running, so there is nobody to read from")

// A mirror is a summary of each key under /registry. It follows one member, and only while somebody looks.
type mirror struct {
	tls *tls.Config

	steering sync.Mutex // guards the fields up to mu
	source   *source
	idle     *time.Timer
	closed   bool

	mu       sync.RWMutex
	objects  map[string]*summary // nil until loaded
	revision int64
}

// A source is a connection to the member that is followed.
type source struct {
	endpoints []string
	client    *clientv3.Client
	ended     chan struct{}
}

// follow points the mirror at a member, and returns that member's client. Given none, it keeps what it has.
func (m *mirror) follow(endpoints []string) (*clientv3.Client, error) {
	m.steering.Lock()
	defer m.steering.Unlock()
	if m.closed {
		return nil, errors.New("the cluster is closed")
	}
	if m.idle == nil {
		m.idle = time.AfterFunc(linger, m.forget)
	}
	m.idle.Reset(linger)
	if m.source != nil && slices.Equal(m.source.endpoints, endpoints) {
		return m.source.client, nil
	}
	m.disconnect()
	if len(endpoints) == 0 {
		return nil, errNoMember
	}
	client, err := clientv3.New(clientv3.Config{Endpoints: endpoints, TLS: m.tls, Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	s := &source{endpoints: endpoints, client: client, ended: make(chan struct{})}
	m.source = s
	go func() {
		defer close(s.ended)
		m.run(client.Ctx(), client)
	}()
	return client, nil
}

func (m *mirror) disconnect() {
	if m.source != nil {
		_ = m.source.client.Close() // reports only its own cancellation
		<-m.source.ended
		m.source = nil
	}
}

func (m *mirror) forget() {
	m.steering.Lock()
	defer m.steering.Unlock()
	m.disconnect()
	m.replace(nil, 0)
}

func (m *mirror) close() {
	m.steering.Lock()
	if m.closed = true; m.idle != nil {
		m.idle.Stop()
	}
	m.steering.Unlock()
	m.forget()
}

// run is the only writer of the mirror. A revision means the same on every member, so it goes on from the last.
func (m *mirror) run(ctx context.Context, client *clientv3.Client) {
	for stale := m.objects == nil; ctx.Err() == nil; {
		if !stale || m.load(ctx, client) == nil {
			stale = m.watch(ctx, client)
		}
		select {
		case <-ctx.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// load reads the member's own copy, which takes no quorum.
func (m *mirror) load(ctx context.Context, client *clientv3.Client) error {
	objects, revision := map[string]*summary{}, int64(0)
	for from := registryPrefix; ; {
		page, err := client.Get(ctx, from, clientv3.WithRange(clientv3.GetPrefixRangeEnd(registryPrefix)),
			clientv3.WithSerializable(), clientv3.WithRev(revision), clientv3.WithLimit(loadPage))
		if err != nil {
			return err
		}
		if revision == 0 {
			revision = page.Header.Revision
		}
		for _, kv := range page.Kvs {
			objects[string(kv.Key)], from = summarize(kv), string(kv.Key)+"\x00"
		}
		if !page.More {
			m.replace(objects, revision)
			return nil
		}
	}
}

func (m *mirror) replace(objects map[string]*summary, revision int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.objects, m.revision = objects, revision
}

// watch applies changes for as long as that works, and reports whether the mirror fell too far behind.
func (m *mirror) watch(ctx context.Context, client *clientv3.Client) (compacted bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for answer := range client.Watch(ctx, registryPrefix, clientv3.WithPrefix(), clientv3.WithRev(m.revision+1)) {
		if answer.Err() != nil {
			return answer.CompactRevision != 0
		}
		m.mu.Lock()
		for _, change := range answer.Events {
			if m.revision = change.Kv.ModRevision; change.Type == mvccpb.Event_DELETE {
				delete(m.objects, string(change.Kv.Key))
			} else {
				m.objects[string(change.Kv.Key)] = summarize(change.Kv)
			}
		}
		m.mu.Unlock()
	}
	return false
}

// get returns nil if there is no such key, or the mirror has not loaded.
func (m *mirror) get(key string) *summary {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.objects[key]
}

// all returns every object, in no order, and the revision of the last change. That is 0 until it has loaded.
func (m *mirror) all() (objects []*summary, revision int64) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	objects = make([]*summary, 0, len(m.objects))
	for _, s := range m.objects {
		objects = append(objects, s)
	}
	return objects, m.revision
}

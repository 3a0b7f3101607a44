package etcd

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/xiang90/probing"
	"go.etcd.io/etcd/server/v3/etcdserver"
	"go.etcd.io/etcd/server/v3/etcdserver/api/rafthttp"
	"go.etcd.io/raft/v3"
)

// This is the only file that reaches into etcd's private fields. After an upgrade of etcd,
// TestPrivateFields names any that has moved.

// raftNode holds the parts of EtcdServer.r that etcd exports no way to.
type raftNode struct {
	node      raft.Node             // for the true role and term: etcd's own term is that of the last applied entry
	log       *raft.MemoryStorage   // for entries that are not yet committed
	ticker    *time.Ticker          // Raft's clock, which a pause stops
	transport *rafthttp.Transporter // the field itself, to be wrapped before the server starts
}

func findRaftNode(server *etcdserver.EtcdServer) (raftNode, error) {
	node, nodeErr := privateField[raft.Node](server, "r", "Node")
	log, logErr := privateField[*raft.MemoryStorage](server, "r", "raftStorage")
	ticker, tickerErr := privateField[*time.Ticker](server, "r", "ticker")
	transport, transportErr := privateField[rafthttp.Transporter](server, "r", "transport")
	if err := errors.Join(nodeErr, logErr, tickerErr, transportErr); err != nil {
		return raftNode{}, fmt.Errorf("this version of go.etcd.io/etcd/server is not supported: %w", err)
	}
	return raftNode{*node, *log, *ticker, transport}, nil
}

// stopProbes ends a transport's pings of its peers. They only feed etcd's log, and they are a quarter of what an idle
// cluster costs, since each dials anew.
func stopProbes(transport *rafthttp.Transport) error {
	for _, name := range []string{"pipelineProber", "streamProber"} {
		prober, err := privateField[probing.Prober](transport, name)
		if err != nil {
			return err
		}
		(*prober).RemoveAll()
	}
	return nil
}

// privateField follows a path of names from a pointer to a struct, and returns the address of the last.
func privateField[T any](owner any, path ...string) (*T, error) {
	field := reflect.ValueOf(owner).Elem()
	where := field.Type().Name()
	for _, name := range path {
		where += "." + name
		if field.Kind() != reflect.Struct || !field.FieldByName(name).IsValid() {
			return nil, fmt.Errorf("there is no field %s", where)
		}
		field = field.FieldByName(name)
	}
	if want := reflect.TypeFor[T](); field.Type() != want {
		return nil, fmt.Errorf("the field %s has the type %v, not %v", where, field.Type(), want)
	}
	return (*T)(field.Addr().UnsafePointer()), nil
}

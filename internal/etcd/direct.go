package etcd

import (
	"context"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.etcd.io/etcd/server/v3/proxy/grpcproxy/adapter"
	"google.golang.org/grpc"
)

// directKV makes function calls of the two requests that an API server sends all day.
type directKV struct {
	pb.KVClient
	server pb.KVServer
	calls  *inflight
}

func newDirectKV(s *server, others pb.KVClient) pb.KVClient {
	return directKV{KVClient: others, server: v3rpc.NewQuotaKVServer(s.etcd), calls: &s.calls}
}

func (d directKV) Range(ctx context.Context, request *pb.RangeRequest, _ ...grpc.CallOption) (*pb.RangeResponse, error) {
	if !d.calls.enter() {
		return nil, rpctypes.ErrGRPCNoLeader
	}
	defer d.calls.leave()
	return d.server.Range(ctx, request)
}

func (d directKV) Txn(ctx context.Context, request *pb.TxnRequest, _ ...grpc.CallOption) (*pb.TxnResponse, error) {
	if !d.calls.enter() {
		return nil, rpctypes.ErrGRPCNoLeader
	}
	defer d.calls.leave()
	return d.server.Txn(ctx, request)
}

// directWatch sends events over a channel, with no encoding.
type directWatch struct {
	pb.WatchServer
	calls *inflight
}

func newDirectWatch(s *server) pb.WatchClient {
	return adapter.WatchServerToWatchClient(directWatch{v3rpc.NewWatchServer(s.etcd), &s.calls})
}

func (d directWatch) Watch(stream pb.Watch_WatchServer) error {
	if !d.calls.enter() {
		return rpctypes.ErrGRPCStopped
	}
	defer d.calls.leave()
	return d.WatchServer.Watch(stream)
}

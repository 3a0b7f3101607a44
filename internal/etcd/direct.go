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
	door   *door
}

func newDirectKV(s *server, others pb.KVClient) pb.KVClient {
	return directKV{KVClient: others, server: v3rpc.NewQuotaKVServer(s.etcd), door: &s.door}
}

func (d directKV) Range(ctx context.Context, request *pb.RangeRequest, _ ...grpc.CallOption) (*pb.RangeResponse, error) {
	if !d.door.enter() {
		return nil, rpctypes.ErrGRPCNoLeader
	}
	defer d.door.leave()
	return d.server.Range(ctx, request)
}

func (d directKV) Txn(ctx context.Context, request *pb.TxnRequest, _ ...grpc.CallOption) (*pb.TxnResponse, error) {
	if !d.door.enter() {
		return nil, rpctypes.ErrGRPCNoLeader
	}
	defer d.door.leave()
	return d.server.Txn(ctx, request)
}

// directWatch sends events over a channel, with no encoding.
type directWatch struct {
	pb.WatchServer
	door *door
}

func newDirectWatch(s *server) pb.WatchClient {
	return adapter.WatchServerToWatchClient(directWatch{v3rpc.NewWatchServer(s.etcd), &s.door})
}

func (d directWatch) Watch(stream pb.Watch_WatchServer) error {
	if !d.door.enter() {
		return rpctypes.ErrGRPCStopped
	}
	defer d.door.leave()
	return d.WatchServer.Watch(stream)
}

package etcd

import (
	"context"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
)

// Client returns a client that sends each request to the leader, once. With no leader the error is
// rpctypes.ErrNoLeader, and nothing was sent. A request in flight when the leader changes ends with
// rpctypes.ErrLeaderChanged, and may yet take effect. Watches move to the new leader by themselves.
// The cluster closes the client.
func (c *Cluster) Client() *clientv3.Client { return c.client }

func (c *Cluster) newClient() *clientv3.Client {
	client := clientv3.NewCtxClient(c.alive, clientv3.WithZapLogger(zap.NewNop()))
	to := toLeader{c}
	client.KV = clientv3.NewKVFromKVClient(leaderKV{pb.NewKVClient(to), c}, client)
	client.Watcher = clientv3.NewWatchFromWatchClient(to, client)
	client.Lease = clientv3.NewLeaseFromLeaseClient(pb.NewLeaseClient(to), client, time.Second)
	client.Cluster = clientv3.NewClusterFromClusterClient(pb.NewClusterClient(to), client)
	client.Maintenance = clientv3.NewMaintenanceFromMaintenanceClient(pb.NewMaintenanceClient(to), client)
	return client
}

// askLeader makes one call, which ends with the leadership. Raft drops a dead leader's proposals
// silently, so the caller would otherwise wait out etcd's timeout of 5 s.
func askLeader[Answer any](ctx context.Context, c *Cluster, ask func(context.Context, *incarnation) (Answer, error)) (answer Answer, err error) {
	lead, err := c.currentLeadership()
	if err != nil {
		return answer, err
	}
	ctx, release := withCancelOf(ctx, lead.ctx)
	defer release()
	answer, err = ask(ctx, lead.leader)
	return answer, lead.explain(err)
}

func (l *leadership) explain(err error) error {
	if err != nil && l.ctx.Err() != nil {
		return rpctypes.ErrGRPCLeaderChanged
	}
	return err
}

// leaderKV takes the leader's shortcuts.
type leaderKV struct {
	pb.KVClient
	cluster *Cluster
}

func (l leaderKV) Range(ctx context.Context, request *pb.RangeRequest, _ ...grpc.CallOption) (*pb.RangeResponse, error) {
	return askLeader(ctx, l.cluster, func(ctx context.Context, leader *incarnation) (*pb.RangeResponse, error) {
		return leader.kv.Range(ctx, request)
	})
}

func (l leaderKV) Txn(ctx context.Context, request *pb.TxnRequest, _ ...grpc.CallOption) (*pb.TxnResponse, error) {
	return askLeader(ctx, l.cluster, func(ctx context.Context, leader *incarnation) (*pb.TxnResponse, error) {
		return leader.kv.Txn(ctx, request)
	})
}

// toLeader is a gRPC connection to whoever leads.
type toLeader struct{ cluster *Cluster }

func (t toLeader) Invoke(ctx context.Context, method string, request, answer any, _ ...grpc.CallOption) error {
	_, err := askLeader(ctx, t.cluster, func(ctx context.Context, leader *incarnation) (any, error) {
		return nil, leader.conn.Invoke(ctx, method, request, answer)
	})
	return err
}

func (t toLeader) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	lead, err := t.cluster.currentLeadership()
	if err != nil {
		return nil, err
	}
	return lead.leader.conn.NewStream(ctx, desc, method)
}

// Watch waits for a leader. When its leadership ends the stream fails in a way that makes etcd's client
// open another, from the revision that it had reached.
func (t toLeader) Watch(ctx context.Context, _ ...grpc.CallOption) (pb.Watch_WatchClient, error) {
	lead, err := t.cluster.awaitLeadership(ctx)
	if err != nil {
		return nil, err
	}
	ctx, release := withCancelOf(ctx, lead.ctx)
	stream, err := lead.leader.watch.Watch(ctx)
	if err != nil {
		release()
		return nil, lead.explain(err)
	}
	return leaderWatch{stream, lead, release}, nil
}

type leaderWatch struct {
	pb.Watch_WatchClient
	leadership *leadership
	release    func()
}

func (w leaderWatch) Recv() (*pb.WatchResponse, error) {
	answer, err := w.Watch_WatchClient.Recv()
	if err != nil {
		w.release()
	}
	return answer, w.leadership.explain(err)
}

package etcd

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/etcdserver"
	"go.etcd.io/etcd/server/v3/etcdserver/api/etcdhttp"
	"go.etcd.io/etcd/server/v3/etcdserver/api/rafthttp"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/grpc"
)

var errRemoved = errors.New("it was removed from the cluster")

// A server is an engine made of goroutines.
type server struct {
	etcd  *etcdserver.EtcdServer
	raft  raftNode
	hook  *fatalHook
	calls inflight
	term  atomic.Uint64 // in which it last led
	peers http.Handler

	opening sync.Once // Most members never have a client from outside.
	grpc    *grpc.Server
	web     *http.ServeMux

	stopping sync.Once
}

func startServer(settings settings, shortcut shortcut) (engine, uint64, error) {
	s := &server{hook: newFatalHook()}
	err := s.hook.protect(func() error {
		config, err := settings.etcdConfig(s.hook.logger())
		if err != nil {
			return err
		}
		if s.etcd, err = etcdserver.NewServer(config); err != nil {
			return err
		}
		if s.raft, err = findRaftNode(s.etcd); err != nil {
			s.etcd.Cleanup()
			return err
		}
		transport := (*s.raft.transport).(*rafthttp.Transport)
		if err := stopProbes(transport); err != nil {
			s.etcd.Cleanup()
			return err
		}
		*s.raft.transport = shortcutTransport{pinnedTransport{transport, settings.Addresses}, shortcut}
		s.etcd.Start()
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	s.peers = etcdhttp.NewPeerHandler(s.etcd.Logger(), s.etcd)
	// etcd waits for attached goroutines before it closes its database, even when it stops by itself.
	s.etcd.GoAttach(func() {
		<-s.etcd.StoppingNotify()
		s.drainClients()
	})
	return s, uint64(s.etcd.MemberID()), nil
}

func (s *server) drainClients() {
	s.calls.drain(func() {
		s.opening.Do(func() {}) // After this, s.grpc does not change.
		if s.grpc != nil {
			s.grpc.Stop()
		}
	})
}

func (s *server) run(changed func()) error {
	for {
		next := s.etcd.LeaderChangedNotify()
		if status := s.raftStatus(); status.RaftState == raft.StateLeader {
			s.term.Store(status.GetTerm())
		}
		changed()
		select {
		case <-next:
		case <-s.hook.fired.Done():
			return context.Cause(s.hook.fired)
		case <-s.etcd.StoppingNotify():
			return errRemoved // Nothing else makes etcd stop unasked.
		}
	}
}

func (s *server) leading() uint64 {
	if s.etcd.Leader() != s.etcd.MemberID() {
		return 0
	}
	return s.term.Load()
}

// campaign sends the member the message by which a leader hands over, once it has replayed its log.
// Any sooner, Raft would ignore it, or panic on finding that etcd has compacted what it takes to be unapplied.
func (s *server) campaign(ctx context.Context) {
	ctx, release := withCancelOf(ctx, s.hook.fired)
	defer release()
	for sleep(ctx, 100*time.Microsecond) {
		status := s.raftStatus()
		if status.ID == raft.None || status.RaftState != raft.StateFollower || status.Lead != raft.None {
			return
		}
		if status.Applied >= status.GetCommit() {
			_ = s.raft.node.Step(ctx, &raftpb.Message{Type: raftpb.MsgTimeoutNow.Enum(), From: &status.ID, To: &status.ID})
			return
		}
	}
}

// freeze stops Raft's clock, so a leader that is woken still believes that it leads.
func (s *server) freeze(frozen bool) {
	if frozen {
		s.raft.ticker.Stop()
	} else {
		s.raft.ticker.Reset(time.Duration(s.etcd.Cfg.TickMs) * time.Millisecond)
	}
}

func (s *server) stop() {
	s.stopping.Do(func() {
		s.etcd.PauseSending()
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			s.etcd.HardStop()
		}()
		select {
		case <-stopped:
		case <-s.hook.fired.Done():
			// etcd may be waiting for the goroutine that the hook ended. A leak is better than a hang.
			select {
			case <-stopped:
			case <-time.After(time.Second):
			}
		}
	})
}

func (s *server) servePeer(w http.ResponseWriter, r *http.Request) {
	// Raft's own traffic never reads the database, and its streams end only after calls are refused.
	if !strings.HasPrefix(r.URL.Path, "/raft") {
		if !s.calls.enter() {
			panic(http.ErrAbortHandler)
		}
		defer s.calls.leave()
	}
	s.peers.ServeHTTP(w, r)
}

func (s *server) serveClient(w http.ResponseWriter, r *http.Request) {
	s.opening.Do(s.open)
	if !s.calls.enter() {
		panic(http.ErrAbortHandler)
	}
	defer s.calls.leave()
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
		s.grpc.ServeHTTP(w, r)
	} else {
		s.web.ServeHTTP(w, r)
	}
}

func (s *server) open() {
	s.grpc = v3rpc.Server(s.etcd, nil, nil, grpc.WaitForHandlers(true))
	s.web = http.NewServeMux()
	etcdhttp.HandleVersion(s.web, s.etcd)
	etcdhttp.HandleHealth(s.etcd.Logger(), s.web, s.etcd)
	s.web.Handle("/metrics", s.metricsHandler())
}

func (s *server) clients(conn *grpc.ClientConn) (pb.KVClient, pb.WatchClient) {
	return newDirectKV(s, pb.NewKVClient(conn)), newDirectWatch(s)
}

package etcd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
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
	raft  raftParts
	fuse  *fuse
	door  door
	term  atomic.Uint64 // in which it last led
	peers http.Handler

	opening sync.Once // Most members never have a client from outside.
	grpc    *grpc.Server
	web     *http.ServeMux

	stopping sync.Once
}

func startServer(settings settings) (engine, uint64, error) {
	s := &server{fuse: newFuse()}
	err := s.fuse.protect(func() error {
		config, err := settings.etcdConfig(s.fuse.logger())
		if err != nil {
			return err
		}
		if err := checkDatabase(config.BackendPath()); err != nil {
			return err
		}
		if s.etcd, err = etcdserver.NewServer(config); err != nil {
			return err
		}
		if s.raft, err = findRaftParts(s.etcd); err != nil {
			s.etcd.Cleanup()
			return err
		}
		*s.raft.transport = pinned{(*s.raft.transport).(*rafthttp.Transport), settings.Addresses}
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
		s.turnClientsOut()
	})
	return s, uint64(s.etcd.MemberID()), nil
}

// checkDatabase finds a damaged file before etcd does, which would wait for ever on the goroutine that the fuse ends.
func checkDatabase(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil // etcd makes a new one.
	}
	database, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: patience})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return database.Close()
}

func (s *server) turnClientsOut() {
	s.door.lock()
	s.opening.Do(func() {})
	if s.grpc != nil {
		s.grpc.Stop()
	}
	s.door.awaitEmpty()
}

func (s *server) run(changed func()) error {
	for {
		next := s.etcd.LeaderChangedNotify()
		if status := s.status(); status.RaftState == raft.StateLeader {
			s.term.Store(status.GetTerm())
		}
		changed()
		select {
		case <-next:
		case <-s.fuse.blown.Done():
			return context.Cause(s.fuse.blown)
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
	ctx, release := tied(ctx, s.fuse.blown)
	defer release()
	for sleep(ctx, 100*time.Microsecond) {
		status := s.status()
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
		s.raft.clock.Stop()
	} else {
		s.raft.clock.Reset(time.Duration(s.etcd.Cfg.TickMs) * time.Millisecond)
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
		case <-s.fuse.blown.Done():
			// etcd may be waiting for the goroutine that the fuse ended. A leak is better than a hang.
			select {
			case <-stopped:
			case <-time.After(time.Second):
			}
		}
	})
}

func (s *server) servePeer(w http.ResponseWriter, r *http.Request) {
	// Raft's own traffic never reads the database, and its streams end only after the door is shut.
	if !strings.HasPrefix(r.URL.Path, "/raft") {
		if !s.door.enter() {
			panic(http.ErrAbortHandler)
		}
		defer s.door.leave()
	}
	s.peers.ServeHTTP(w, r)
}

func (s *server) serveClient(w http.ResponseWriter, r *http.Request) {
	s.opening.Do(s.open)
	if !s.door.enter() {
		panic(http.ErrAbortHandler)
	}
	defer s.door.leave()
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

func (s *server) shortcuts(conn *grpc.ClientConn) (pb.KVClient, pb.WatchClient) {
	return newDirectKV(s, pb.NewKVClient(conn)), newDirectWatch(s)
}

// A door counts the calls that are inside etcd, so that it can stop once they have left.
type door struct {
	mu     sync.RWMutex
	locked bool
	inside sync.WaitGroup
}

func (d *door) enter() bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if !d.locked {
		d.inside.Add(1)
	}
	return !d.locked
}

func (d *door) leave()      { d.inside.Done() }
func (d *door) awaitEmpty() { d.inside.Wait() }

func (d *door) lock() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.locked = true
}

package etcd

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// An engine is one run of etcd on a member's directory.
type engine interface {
	// run returns, with the reason, when etcd ends. It calls changed when the leader has changed.
	run(changed func()) error
	// leading returns the term in which the member believes that it leads, or 0. It is cheap.
	leading() uint64
	inspect(ctx context.Context, tail int) (memberState, error)
	campaign(ctx context.Context)
	freeze(frozen bool)
	// stop is a crash: no leadership is handed over, and no client is told. It may be called again.
	stop()
	servePeer(http.ResponseWriter, *http.Request)
	serveClient(http.ResponseWriter, *http.Request)
	// clients returns ways to etcd that are faster than the given connection, if there are any.
	clients(*grpc.ClientConn) (pb.KVClient, pb.WatchClient)
}

// A member is a name, a directory and two ports, and outlives its engines. Anybody may read its atomics.
// The fields after them belong to the change that is running.
type member struct {
	name                 string
	dir                  string
	peerPort, clientPort *port
	id                   atomic.Uint64               // etcd's name for it; 0 until it has first run
	current              atomic.Pointer[incarnation] // nil while it is down
	failure              atomic.Pointer[error]       // why it is down, if nobody asked for that
	lastSeen             atomic.Pointer[memberState]
	latest               *incarnation      // kept so that the next engine can wait for this one's end
	joining              map[string]string // its first peers, if it was added later
	outvoted             error             // how its files differed from the others' when the directory was opened
	pending              string            // the change of members that it is in the middle of
	roleAtFault          map[string]string // for each repair that it awaits, its role when the fault came
}

// An incarnation is an engine, from its start to its end. Whoever takes it out of member.current ends it.
type incarnation struct {
	engine
	member *member
	conn   *grpc.ClientConn
	kv     pb.KVClient
	watch  pb.WatchClient
	paused atomic.Bool
	alive  context.Context // ends when it leaves member.current
	end    context.CancelFunc
	over   chan struct{} // closed when the engine has let go of the directory
}

func anyMember(*member) bool { return true }
func up(m *member) bool      { return m.current.Load() != nil }
func down(m *member) bool    { return !up(m) }
func paused(m *member) bool  { inc := m.current.Load(); return inc != nil && inc.paused.Load() }
func running(m *member) bool {
	inc := m.current.Load()
	return inc != nil && !inc.paused.Load()
}

// register gives a member its ports, the ones that it had before if they are free.
func (c *Cluster) register(record record) (m *member, err error) {
	m = &member{name: record.Name, dir: c.dir.of(record.Name), pending: record.Pending, roleAtFault: map[string]string{}}
	m.id.Store(record.ID)
	m.clientPort, err = listen(record.Client, 0, c.logPanics(m, c.clientHandler(m)))
	if err != nil {
		return nil, err
	}
	if want := c.config.ClientAddress; want != "" && record.Client == want && m.clientPort.refusal != nil {
		m.clientPort.close()
		return nil, m.clientPort.refusal
	}
	// etcd never closes some of its idle connections to peers, which would pile up over restarts.
	if m.peerPort, err = listen(record.Peer, time.Second, c.logPanics(m, c.peerHandler(m))); err != nil {
		m.clientPort.close()
		return nil, err
	}
	m.peerPort.admit(true)
	memberList := append(slices.Clone(c.members()), m)
	slices.SortFunc(memberList, func(a, b *member) int { return strings.Compare(a.name, b.name) })
	c.memberList.Store(&memberList)
	return m, nil
}

// closeMember stops a member and gives up its ports.
func (c *Cluster) closeMember(m *member) {
	m.peerPort.admit(false)
	c.kill(m)
	m.peerPort.close()
	m.clientPort.close()
}

// restart launches a member that has run before, unless its files were damaged meanwhile.
func (c *Cluster) restart(ctx context.Context, m *member) error {
	c.kill(m) // An engine that ended by itself may still hold the directory.
	files := readFiles(m)
	if damage := cmp.Or(m.outvoted, files.damage); damage != nil {
		return fmt.Errorf("%s did not start: %w", m.name, m.keepDown(damage))
	}
	if err := files.log.tail.repair(); err != nil {
		return err
	}
	return c.launch(ctx, m)
}

// launch starts an engine for a member that has none.
func (c *Cluster) launch(ctx context.Context, m *member) error {
	engine, id, err := c.newEngine(ctx, m)
	if err != nil {
		err = fmt.Errorf("%s did not start: %w", m.name, err)
		m.failure.Store(&err)
		return err
	}
	// The connection is made on first use, and only for what has no shortcut.
	conn, err := grpc.NewClient("passthrough:///"+m.clientPort.address(), grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<31-1)))
	if err != nil {
		engine.stop()
		return err
	}
	inc := &incarnation{engine: engine, member: m, conn: conn, over: make(chan struct{})}
	inc.kv, inc.watch = engine.clients(conn)
	inc.alive, inc.end = context.WithCancel(context.Background())
	m.id.Store(id)
	m.failure.Store(nil)
	m.latest = inc
	m.clientPort.admit(c.dir.unfinished == "")
	m.current.Store(inc)
	c.network.Recheck()
	c.running.Go(func() {
		defer close(inc.over)
		c.endIncarnation(inc, inc.run(c.updateLeader))
	})
	return nil
}

func (c *Cluster) newEngine(ctx context.Context, m *member) (engine, uint64, error) {
	settings := settings{
		Name: m.name, Dir: m.dir, ClientURL: m.clientPort.url(), PeerURL: m.peerPort.url(),
		Peers: m.joining, Addresses: map[uint64]string{}, Join: m.joining != nil, Sync: c.config.DataDir != "" && !c.config.NoSync,
		Heartbeat: c.config.Heartbeat, Election: c.config.Election, QuotaBytes: c.config.QuotaBytes,
	}
	if !settings.Join {
		settings.Peers = c.peerURLs()
	}
	for _, peer := range c.members() {
		settings.Addresses[peer.id.Load()] = peer.peerPort.url()
	}
	if c.config.Program != "" {
		return startProcess(ctx, c.config.Program, settings)
	}
	return startServer(settings, c.shortcutFrom(m))
}

func (c *Cluster) peerURLs() map[string]string {
	urls := map[string]string{}
	for _, m := range c.members() {
		urls[m.name] = m.peerPort.url()
	}
	return urls
}

// kill returns when the member's engine has let go of everything.
func (c *Cluster) kill(m *member) {
	if inc := m.latest; inc != nil {
		c.endIncarnation(inc, nil)
		<-inc.over
		m.latest = nil
	}
}

// endIncarnation ends an incarnation, whether we killed the engine or it died. Clients lose it before etcd stops,
// since a read that reaches a stopped etcd panics.
func (c *Cluster) endIncarnation(inc *incarnation, failure error) {
	m := inc.member
	if failure != nil && m.current.Load() == inc {
		m.failure.Store(&failure) // First, so that nobody sees it stopped and without a reason.
	}
	if m.current.CompareAndSwap(inc, nil) {
		m.clientPort.admit(false)
		m.peerPort.hangUp()
		inc.end()
		c.updateLeader()
		_ = inc.conn.Close()
		if failure != nil {
			c.config.Logger.Debug("fault", "action", "died", "target", m.name, "error", failure)
		}
	}
	inc.stop()
}

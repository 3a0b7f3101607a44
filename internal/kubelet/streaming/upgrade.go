package streaming

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"k8s.io/streaming/pkg/httpstream"
)

var errNoUpgrade = apierrors.NewBadRequest("Upgrade request required")

// An upgrade is a ResponseWriter whose connection and context end together. net/http no longer sees to that once
// a connection has been hijacked.
type upgrade struct {
	http.ResponseWriter
	ctx    context.Context
	hangUp context.CancelFunc
	tasks  sync.WaitGroup // each ends with the connection
}

// newUpgrade also returns the request with the upgrade's context, in which the libraries print nothing.
func newUpgrade(w http.ResponseWriter, r *http.Request) (*upgrade, *http.Request) {
	ctx, hangUp := context.WithCancel(klog.NewContext(r.Context(), klog.Logger{}))
	return &upgrade{ResponseWriter: w, ctx: ctx, hangUp: hangUp}, r.WithContext(ctx)
}

func (u *upgrade) end() {
	u.hangUp()
	u.tasks.Wait()
}

func (u *upgrade) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(u.ctx, func() { _ = conn.Close() })
	return hijacked{conn, u.hangUp}, buffers, nil
}

// A hijacked connection is closed by a WebSocket as soon as the client has left.
type hijacked struct {
	net.Conn
	hangUp func()
}

// Close reports no error, since SPDY would keep a goroutine waiting for somebody to take it.
func (h hijacked) Close() error {
	defer h.hangUp()
	_ = h.Conn.Close()
	return nil
}

// watch hangs up when a SPDY client leaves.
func (u *upgrade) watch(conn httpstream.Connection) {
	u.tasks.Go(func() {
		select {
		case <-conn.CloseChan():
			u.hangUp()
		case <-u.ctx.Done():
		}
	})
}

// An arrival is a SPDY stream that the client has opened. It may be used once the reply to that has been sent.
type arrival struct {
	httpstream.Stream
	replied <-chan struct{}
}

// arrivals returns a handler of new SPDY streams, and a function that waits for the next until ctx ends.
func arrivals(ctx context.Context) (httpstream.NewStreamHandler, func() httpstream.Stream) {
	queue := make(chan arrival)
	handle := func(stream httpstream.Stream, replied <-chan struct{}) error {
		select {
		case queue <- arrival{stream, replied}:
		case <-ctx.Done():
		}
		return nil
	}
	return handle, func() httpstream.Stream {
		select {
		case next := <-queue:
			<-next.replied
			return next.Stream
		case <-ctx.Done():
			return nil
		}
	}
}

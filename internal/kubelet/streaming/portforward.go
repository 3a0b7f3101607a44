package streaming

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"

	"github.com/gorilla/websocket"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	protocols "k8s.io/apimachinery/pkg/util/portforward"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/klog/v2"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

// A Dialer connects to a port of the Pod.
type Dialer func(ctx context.Context, port uint16) (net.Conn, error)

// PortForward upgrades a request, and forwards each connection that the client makes until the client leaves.
// An error means that nothing has been answered.
func PortForward(w http.ResponseWriter, r *http.Request, dial Dialer) error {
	switch {
	case !httpstream.IsUpgradeRequest(r):
		return errNoUpgrade
	case wsstream.IsWebSocketRequest(r) && !wsstream.IsWebSocketRequestWithTunnelingProtocol(r):
		return apierrors.NewBadRequest("port-forward over WebSocket is simulated only with the protocol " + protocols.WebsocketsSPDYTunnelingPortForwardV1)
	}
	u, r := newUpgrade(w, r)
	defer u.end()
	handle, next := arrivals(u.ctx)
	conn := openTunnel(u, r, handle)
	if conn == nil {
		return nil
	}
	defer conn.Close()
	u.watch(conn)

	// The two streams of a connection carry the same request ID.
	halves := map[string]httpstream.Stream{}
	for stream := next(); stream != nil; stream = next() {
		id := stream.Headers().Get(corev1.PortForwardRequestIDHeader)
		data, failure := stream, halves[id]
		if failure == nil {
			halves[id] = stream
			continue
		}
		if delete(halves, id); data.Headers().Get(corev1.StreamType) != corev1.StreamTypeData {
			data, failure = failure, data
		}
		u.tasks.Go(func() {
			defer conn.RemoveStreams(data, failure)
			forward(u.ctx, data, failure, dial)
		})
	}
	return nil
}

// openTunnel returns nil if the handshake has failed, and has told the client so.
func openTunnel(u *upgrade, r *http.Request, handle httpstream.NewStreamHandler) httpstream.Connection {
	if !wsstream.IsWebSocketRequest(r) {
		if _, err := httpstream.Handshake(r, u, []string{protocols.PortForwardV1Name}); err != nil {
			return nil
		}
		return spdy.NewResponseUpgrader().UpgradeResponse(u, r, handle)
	}
	upgrader := websocket.Upgrader{Subprotocols: []string{protocols.WebsocketsSPDYTunnelingPortForwardV1}}
	socket, err := upgrader.Upgrade(u, r, nil)
	if err != nil {
		return nil
	}
	conn, err := spdy.NewServerConnection(portforward.NewTunnelingConnectionWithLogger(klog.Logger{}, socket), handle)
	if err != nil {
		return nil
	}
	return conn
}

// forward carries one connection, until the server has said all that it will.
func forward(ctx context.Context, data, failure httpstream.Stream, dial Dialer) {
	var sending sync.WaitGroup
	defer sending.Wait()
	defer func() { _ = data.Reset() }()
	defer failure.Close()
	text := data.Headers().Get(corev1.PortHeader)
	port, err := strconv.ParseUint(text, 10, 16)
	var server net.Conn
	if err == nil {
		server, err = dial(ctx, uint16(port))
	}
	if err != nil {
		fmt.Fprintf(failure, "error forwarding port %s: %v", text, err)
		return
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	sending.Go(func() {
		_, _ = io.Copy(server, data)
		if half, ok := server.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	})
	_, _ = io.Copy(data, server)
	_ = data.Close()
}

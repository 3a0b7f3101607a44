package respond

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// TokenProtocol begins a WebSocket subprotocol that is really a bearer token, since a browser can set no other header.
const TokenProtocol = "base64url.bearer.authorization.k8s.io."

// writeTime is how long a client may leave a message unread. The HTTP server cannot close a connection that it
// has handed over, so without a limit such a client would keep it from stopping.
const writeTime = 10 * time.Second

// WantsSocket reports whether the client asks to go on over a WebSocket.
func WantsSocket(r *http.Request) bool { return websocket.IsWebSocketUpgrade(r) }

// Socket takes over the connection, and runs talk with a context that also ends when the client leaves. Each
// call of send that has any bytes is one message. If the handshake fails, the client is told and talk does not run.
func (f Format) Socket(ctx context.Context, w http.ResponseWriter, r *http.Request, talk func(ctx context.Context, send func([]byte) error)) {
	upgrader := websocket.Upgrader{
		Subprotocols: slices.DeleteFunc(websocket.Subprotocols(r), func(p string) bool { return strings.HasPrefix(p, TokenProtocol) }),
		CheckOrigin:  func(*http.Request) bool { return true }, // As in Kubernetes, it is the credentials that count.
	}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	ctx, left := context.WithCancel(ctx)
	read := make(chan struct{})
	go func() { // Only a reader answers pings, and notices that the client has gone.
		defer close(read)
		defer left()
		for err := error(nil); err == nil; {
			_, _, err = socket.NextReader()
		}
	}()
	messageType := websocket.TextMessage
	if f.Protobuf() {
		messageType = websocket.BinaryMessage
	}
	talk(ctx, func(message []byte) error {
		if len(message) == 0 {
			return nil
		}
		_ = socket.SetWriteDeadline(time.Now().Add(writeTime)) // It only notes the time.
		return socket.WriteMessage(messageType, message)
	})
	_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
	_ = socket.Close()
	<-read
}

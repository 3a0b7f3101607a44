package streaming

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

// Options say which streams a client will open. With a terminal there is no Stderr.
type Options struct{ Stdin, Stdout, Stderr, TTY bool }

// Streams are those of a command. One that the client did not ask for is nil.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// channels are the kinds of stream, in the order of their numbers in a WebSocket.
var channels = []string{corev1.StreamTypeStdin, corev1.StreamTypeStdout, corev1.StreamTypeStderr, corev1.StreamTypeError, corev1.StreamTypeResize}

func (o Options) wants(kind string) bool {
	return []bool{o.Stdin, o.Stdout, o.Stderr && !o.TTY, true, o.TTY}[slices.Index(channels, kind)]
}

// Command upgrades a request, runs a command on its streams, and sends the exit code. The command's context ends
// if the client leaves. Reads and writes that are still blocked when Command returns then fail.
// An error means that nothing has been answered.
func Command(w http.ResponseWriter, r *http.Request, o Options, run func(context.Context, Streams) (exitCode int)) error {
	if !httpstream.IsUpgradeRequest(r) {
		return errNoUpgrade
	}
	if !o.Stdin && !o.Stdout && !o.Stderr {
		return apierrors.NewBadRequest("you must specify at least 1 of stdin, stdout, stderr")
	}
	u, r := newUpgrade(w, r)
	defer u.end()
	open := openSPDY
	if wsstream.IsWebSocketRequest(r) {
		open = openWebSocket
	}
	conn, streams := open(u, r, o)
	if conn == nil {
		return nil
	}
	defer conn.Close()
	if o.TTY {
		defer u.readSizes(streams[corev1.StreamTypeResize])()
	}
	code := run(u.ctx, Streams{streams[corev1.StreamTypeStdin], streams[corev1.StreamTypeStdout], streams[corev1.StreamTypeStderr]})
	_ = json.NewEncoder(streams[corev1.StreamTypeError]).Encode(exitStatus(code)) // The client may have left.
	return nil
}

// sizePatience is how long a command that has ended waits for a client to tell the size of its terminal.
const sizePatience = 250 * time.Millisecond

// readSizes discards the terminal's sizes, since a stream that is not read holds up the others. What it returns
// waits for the first: kubectl prints an error if the connection closes before it has sent that.
func (u *upgrade) readSizes(sizes io.Reader) (awaitFirst func()) {
	first := make(chan struct{})
	u.tasks.Go(func() {
		_, _ = io.CopyN(io.Discard, sizes, 1)
		close(first)
		_, _ = io.Copy(io.Discard, sizes)
	})
	return func() {
		select {
		case <-first:
		case <-time.After(sizePatience):
		}
	}
}

// openWebSocket returns a nil connection if the handshake has failed, and has told the client so.
func openWebSocket(u *upgrade, r *http.Request, o Options) (io.Closer, map[string]io.ReadWriter) {
	uses := []wsstream.ChannelType{wsstream.IgnoreChannel, wsstream.WriteChannel, wsstream.WriteChannel, wsstream.WriteChannel, wsstream.IgnoreChannel}
	if o.TTY {
		uses[remotecommand.StreamResize] = wsstream.ReadChannel
	}
	if o.Stdin {
		uses[remotecommand.StreamStdIn] = wsstream.ReadChannel
	}
	conn := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{
		remotecommand.StreamProtocolV5Name:              {Binary: true, Channels: uses},
		remotecommand.StreamProtocolV4Name:              {Binary: true, Channels: uses},
		"v4." + wsstream.Base64ChannelWebSocketProtocol: {Binary: false, Channels: uses},
	})
	_, opened, err := conn.Open(u, r)
	if err != nil {
		return nil, nil
	}
	streams := map[string]io.ReadWriter{}
	for i, kind := range channels {
		if o.wants(kind) {
			streams[kind] = opened[i]
		}
	}
	// An empty message tells the client that the connection stands.
	if o.Stdout {
		_, _ = opened[remotecommand.StreamStdOut].Write(nil)
	}
	return conn, streams
}

// openSPDY is like openWebSocket, but here the client opens each stream.
func openSPDY(u *upgrade, r *http.Request, o Options) (io.Closer, map[string]io.ReadWriter) {
	if _, err := httpstream.Handshake(r, u, []string{remotecommand.StreamProtocolV4Name}); err != nil {
		return nil, nil
	}
	handle, next := arrivals(u.ctx)
	conn := spdy.NewResponseUpgrader().UpgradeResponse(u, r, handle)
	if conn == nil {
		return nil, nil
	}
	u.watch(conn)
	defer time.AfterFunc(remotecommand.DefaultStreamCreationTimeout, u.hangUp).Stop()
	streams := map[string]io.ReadWriter{}
	for slices.ContainsFunc(channels, func(kind string) bool { return o.wants(kind) && streams[kind] == nil }) {
		stream := next()
		if stream == nil {
			_ = conn.Close()
			return nil, nil
		}
		streams[stream.Headers().Get(corev1.StreamType)] = stream
	}
	return conn, streams
}

func exitStatus(code int) metav1.Status {
	if code == 0 {
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	return metav1.Status{
		Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason,
		Message: fmt.Sprintf("command terminated with non-zero exit code: %d", code),
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(code)}}},
	}
}

// Package streaming speaks the protocols of kubectl exec, attach and port-forward.
//
// Each begins as an HTTP request, which is upgraded to a connection that carries several streams at once:
//
//	exec, attach   stdin, stdout, stderr, the terminal's size, and one for the exit status
//	port-forward   for each connection, one for its data and one for an error
//
// Older clients upgrade to SPDY, which has streams of its own. Newer ones upgrade to WebSocket, which proxies
// understand. There a command's streams are told apart by the first byte of each message, and port-forward
// runs SPDY inside the WebSocket.
//
// The framing is that of k8s.io/streaming. The counterpart of this package is k8s.io/cri-streaming, together with
// the API server's translation of WebSocket to SPDY. That library cannot serve here, since it lacks the protocol
// that kubectl asks for first, and writes its errors to the program's standard error.
//
// Left out: the versions of the command protocol before v4, and port-forward over plain WebSocket channels.
package streaming

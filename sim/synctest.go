package sim

import (
	"bytes"
	"errors"
	"runtime"
)

var errBubble = errors.New("a cluster cannot run under testing/synctest: it waits on real sockets, so the bubble's clock would never move")

// inBubble reports whether the caller runs under synctest.Test. Only the heading of its stack trace says so.
func inBubble() bool {
	stack := make([]byte, 256)
	heading, _, _ := bytes.Cut(stack[:runtime.Stack(stack, false)], []byte("\n"))
	return bytes.Contains(heading, []byte("synctest"))
}

package userland

import (
	"bytes"
	"io"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

const pipeCapacity = 16 << 10

// ErrBrokenPipe is what a writer with no reader gets, if it survives SIGPIPE.
const ErrBrokenPipe vfs.Errno = "Broken pipe"

// A pipe is a bounded queue of bytes.
type pipe struct {
	buffer             bytes.Buffer
	noReader, noWriter bool
	endOfFile          bool // for one read, as ^D makes it
	waiters            waitQueue
	drained            chan struct{} // tells a writer that is not a process of each read
}

// Pipe returns the two ends of a new pipe.
func (p *Process) Pipe() (r, w File) {
	shared := new(pipe)
	return p.adopt(readEnd{shared}), p.adopt(writeEnd{shared})
}

func (q *pipe) isFull() bool { return q.buffer.Len() >= pipeCapacity }

func (q *pipe) put(b []byte) {
	q.buffer.Write(b)
	q.waiters.wake()
}

func (q *pipe) putLast(b []byte) {
	q.endOfFile = len(b) == 0
	q.put(b)
}

func (q *pipe) closeWriter() {
	q.noWriter = true
	q.waiters.wake()
}

func (q *pipe) read(p *Process, b []byte) (int, error) {
	if err := p.awaitOrInterrupt(&q.waiters, func() bool { return q.buffer.Len() > 0 || q.noWriter || q.endOfFile }); err != nil {
		return 0, err
	}
	if q.buffer.Len() == 0 {
		q.endOfFile = false
		return 0, io.EOF
	}
	q.waiters.wake()
	select {
	case q.drained <- struct{}{}:
	default:
	}
	return q.buffer.Read(b)
}

type readEnd struct{ *pipe }

func (readEnd) write(*Process, []byte) (int, error) { return 0, vfs.ErrBadFile }

func (r readEnd) close() {
	r.noReader = true
	r.waiters.wake()
}

type writeEnd struct{ *pipe }

func (writeEnd) read(*Process, []byte) (int, error) { return 0, vfs.ErrBadFile }

func (w writeEnd) write(p *Process, b []byte) (written int, err error) {
	for written < len(b) {
		p.await(&w.waiters, func() bool { return !w.isFull() || w.noReader })
		if w.noReader {
			return written, p.brokenPipe()
		}
		n := min(len(b)-written, pipeCapacity-w.buffer.Len())
		w.put(b[written : written+n])
		written += n
	}
	return written, nil
}

func (w writeEnd) close() { w.closeWriter() }

func (p *Process) brokenPipe() error {
	p.deliver(SIGPIPE)
	p.stopIfEnded()
	return ErrBrokenPipe
}

package userland

import (
	"bytes"
	"io"
)

// A Command is a process to start.
type Command struct {
	Args []string
	// Stdin may be nil, for none. It is read on a goroutine of its own, from the first time that the process reads
	// (on a terminal, at once), until it fails or the process ends; the caller must make a Read that is then
	// blocked return, before Close.
	Stdin io.Reader
	// Stdout and Stderr may be nil, and may be the same. Writes come one at a time, and none after Done or OnExit.
	// A Write may block, which holds those two back, if the caller makes it return before Close.
	Stdout, Stderr io.Writer
	// Terminal gives the process one: input is echoed and edited, ^C and ^D work, and all output goes to Stdout with \r\n.
	Terminal bool
	// OnExit, if set, is called once, on another goroutine than Start's or Signal's, so it may come before Start returns.
	OnExit func(Exit)
}

// A session is a process that was started from outside, its leader, with all that it starts in turn.
type session struct {
	Command
	container *Container
	leader    *Process
	begun     chan struct{} // closed once the leader is in the process table, or never will be
	done      chan struct{}

	// Guarded by the processor.
	budget   budget
	runnable int
	settled  chan struct{} // the container's, if this is its main session, until it is closed
	input    pipe
	pumping  bool

	writing chan struct{} // a lock on Stdout, Stderr and hungUp
	hungUp  bool
}

func (s *session) addRunnable(n int) {
	if s.runnable += n; s.runnable == 0 && s.settled != nil {
		close(s.settled)
		s.settled = nil
	}
}

// begin starts the leader. If the container has stopped meanwhile, or is full, it is as if killed.
func (s *session) begin(program Program) {
	c, p := s.container, s.leader
	if s != c.first {
		<-c.first.begun
	}
	var refused bool
	c.locked(func() {
		c.mu.Lock()
		refused = c.stopped || c.isFull()
		c.mu.Unlock()
		if refused {
			p.ended, p.exit = true, Exit{Code: SIGKILL.status()}
			s.addRunnable(0)
			return
		}
		if s == c.first {
			c.main, c.runtime.containers[c] = p, true
		}
		p.register()
		s.connect()
		p.start(program)
	})
	close(s.begun)
	if refused {
		s.announceExit()
	}
}

// after runs f with the processor, once ready is closed and the session has begun.
func (s *session) after(ready <-chan struct{}, f func()) {
	s.container.spawn(func() {
		<-s.begun
		<-ready
		s.container.locked(f)
	})
}

// connect gives the leader its three standard files.
func (s *session) connect() {
	s.input.drained = make(chan struct{}, 1)
	s.input.noWriter = s.Stdin == nil && !s.Terminal
	if s.Terminal {
		s.Stderr = s.Stdout
		s.leader.Env = SetEnv([]string{"TERM=xterm"}, s.leader.Env...)
		s.startPump()
	}
	for fd, w := range []io.Writer{nil, s.Stdout, s.Stderr} {
		s.leader.descriptors[fd] = &description{stream: console{s, w}, references: 1}
	}
}

// A console is a standard file of a session's leader.
type console struct {
	session *session
	out     io.Writer
}

func (c console) read(p *Process, b []byte) (int, error) {
	c.session.startPump()
	return c.session.input.read(p, b)
}

func (c console) write(p *Process, b []byte) (n int, err error) {
	p.Work(len(b) / 32) // Whoever takes the output has work with it too.
	p.outside(func() { err = c.session.emit(c.out, b) })
	if err != nil {
		return 0, p.brokenPipe()
	}
	return len(b), nil
}

func (console) close() {}

// emit is called without the processor.
func (s *session) emit(w io.Writer, b []byte) error {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	if w == nil || s.hungUp || len(b) == 0 {
		return nil
	}
	if s.Terminal {
		b = bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n"))
	}
	_, err := w.Write(b)
	return err
}

func (s *session) startPump() {
	if s.Stdin != nil && !s.pumping {
		s.pumping = true
		s.container.spawn(s.pump)
	}
}

// pump moves Stdin into the session's input, no faster than that is read.
func (s *session) pump() {
	defer s.container.locked(s.input.closeWriter)
	var line lineDiscipline
	for b := make([]byte, 4096); ; {
		n, err := s.Stdin.Read(b)
		if s.Terminal {
			line.receive(s, b[:n])
		} else {
			s.container.locked(func() { s.input.put(b[:n]) })
		}
		if err != nil || !s.awaitRoom() {
			return
		}
	}
}

func (s *session) awaitRoom() bool {
	for {
		var full, ended bool
		s.container.locked(func() { full, ended = s.input.isFull(), s.leader.ended })
		if ended || !full {
			return !ended
		}
		select {
		case <-s.input.drained:
		case <-s.done:
		}
	}
}

// hangUp ends the session's output. It is called without the processor.
func (s *session) hangUp() {
	s.writing <- struct{}{}
	s.hungUp = true
	<-s.writing
	s.container.locked(s.input.closeWriter)
}

func (s *session) announceExit() {
	close(s.done)
	if s.OnExit != nil {
		s.OnExit(s.leader.exit)
	}
}

func (s *session) each(f func(*Process)) {
	for p := range s.container.processes {
		if p.session == s && p.owner == nil {
			f(p)
		}
	}
}

// Kill ends the process and all that it started, as when a probe times out or an exec's client leaves.
func (p *Process) Kill() {
	p.session.after(p.session.begun, func() {
		p.session.each(func(member *Process) { member.end(Exit{Code: SIGKILL.status()}) })
	})
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.session.done }

// Exit is valid once Done is closed.
func (p *Process) Exit() Exit { return p.exit }

package userland

import (
	"maps"
	"runtime"
	"slices"
)

// Wait returns a child's exit status, once it has ended, or ErrInterrupted.
func (p *Process) Wait(child *Process) (int, error) {
	err := p.awaitOrInterrupt(&child.waiters, func() bool { return child.finished })
	return child.exit.Code, err
}

// Finished reports whether Wait would return at once.
func (p *Process) Finished() bool { return p.finished }

// Terminate ends a process with an exit status. A handler may call it.
func (p *Process) Terminate(status int) { p.end(Exit{Code: status & 0xff}) }

// Quit ends the calling process, and does not return.
func (p *Process) Quit(status int) {
	p.Terminate(status)
	runtime.Goexit()
}

func (p *Process) end(exit Exit) {
	if p.ended {
		return
	}
	c := p.container
	p.ended, p.exit = true, exit
	p.session.addRunnable(1) // until finish
	p.wake()
	delete(c.processes, p)
	delete(c.pids.processes, p.pid)
	for fd := range p.descriptors {
		p.File(fd).Close()
	}
	p.hold(-p.held)
	c.addMemory(-p.occupied)
	for other := range c.processes {
		if other.owner == p {
			other.end(exit)
		}
	}
	if p == c.main {
		c.kill(Exit{Code: SIGKILL.status(), OOMKilled: exit.OOMKilled})
	}
	p.cleanUp()
}

// atExit has f called, without the processor, when the process ends.
func (p *Process) atExit(f func()) (forget func()) {
	p.cleanups[&f] = true
	return func() { delete(p.cleanups, &f) }
}

// cleanUp lets nobody learn of the end before the process's ports are free and its output is complete.
func (p *Process) cleanUp() {
	cleanups, isLeader := slices.Collect(maps.Keys(p.cleanups)), p == p.session.leader
	finish := func() {
		p.finished = true
		p.waiters.wake()
		p.session.addRunnable(-1)
	}
	if len(cleanups) == 0 && !isLeader {
		finish()
		return
	}
	p.container.spawn(func() {
		for _, f := range cleanups {
			(*f)()
		}
		if isLeader {
			p.session.hangUp()
			defer p.session.announceExit()
		}
		p.container.locked(finish)
	})
}

package userland

import "time"

// A timer is the AfterFunc of some clock.
type timer func(d time.Duration, f func()) (stop func() bool)

// Now is the container's time, which is in UTC.
func (p *Process) Now() time.Time { return p.runtime.clock.Now().UTC() }

// After calls f once d has passed, if the process still lives. Like a signal's handler, f must not make a system call that can wait.
func (p *Process) After(d time.Duration, f func()) (cancel func()) {
	return p.alarm(p.runtime.clock.AfterFunc, d, f)
}

func (p *Process) alarm(start timer, d time.Duration, f func()) (cancel func()) {
	var forget func()
	pending := true
	stop := start(d, func() {
		p.container.interrupt(func() {
			if pending && !p.ended {
				forget()
				f()
			}
		})
	})
	forget = p.atExit(func() { stop() })
	return func() {
		pending = false
		stop()
		forget()
	}
}

// Sleep waits for d to pass.
func (p *Process) Sleep(d time.Duration) {
	p.Work(1)
	p.pause(p.runtime.clock.AfterFunc, d)
}

func (p *Process) pause(start timer, d time.Duration) {
	passed := d <= 0
	if !passed {
		p.alarm(start, d, func() { passed = true; p.wake() })
	}
	p.await(new(waitQueue), func() bool { return passed })
}

package userland

import "time"

// Usage is a container's simulated use of its node.
type Usage struct {
	CPU    time.Duration // in all, since it was made: the rate is the difference between two readings
	Memory int64         // in bytes, now
}

// A meter adds up a container's simulated use.
type meter struct {
	Usage
	read        time.Time     // CPU counts up to here
	cores       int           // kept busy since then
	charged     time.Duration // since then
	cpuLimit    int64
	memoryLimit int64
}

const (
	idleCores  = 0.001
	nodeCores  = 4 // the most that a container without a limit shows
	baseMemory = 256 << 10

	// These bound the host's memory that programs really hold.
	containerCeiling = 64 << 20
	runtimeCeiling   = 256 << 20
	goroutineCost    = 48 << 10 // a stack, and a pipe's buffer
)

func (m *meter) advance(now time.Time) {
	elapsed := float64(now.Sub(m.read))
	if elapsed <= 0 {
		return
	}
	wanted := elapsed*(idleCores+float64(m.cores)) + float64(m.charged)
	m.CPU += time.Duration(min(wanted, elapsed*m.allowedCores()))
	m.read, m.charged = now, 0
}

func (m *meter) allowedCores() float64 {
	if m.cpuLimit == 0 {
		return nodeCores
	}
	return float64(m.cpuLimit) / 1000
}

// measure brings the meter up to date, lets change alter it, and returns a copy.
func (c *Container) measure(change func(*meter)) meter {
	now := c.runtime.clock.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.meter.advance(now)
	change(&c.meter)
	return c.meter
}

// Usage adds up a base, the requests served and the time spent in busy loops, held to the CPULimit.
func (c *Container) Usage() Usage { return c.measure(func(*meter) {}).Usage }

// SetLimits changes the limits of a running container, in the units of Spec.
func (c *Container) SetLimits(memoryLimit, cpuLimit int64) {
	c.measure(func(m *meter) { m.cpuLimit, m.memoryLimit = cpuLimit, memoryLimit })
	c.interrupt(func() { c.addMemory(0) })
}

// Charge counts a little processor time that the real program would use, as for a request.
func (p *Process) Charge(d time.Duration) { p.container.measure(func(m *meter) { m.charged += d }) }

// Compute takes as long as a computation of length d would under the container's limit, and shows as a busy core.
func (p *Process) Compute(d time.Duration) {
	m := p.container.measure(func(*meter) {})
	p.busy(func() { p.Sleep(time.Duration(float64(d) / min(1, m.allowedCores()))) })
}

func (p *Process) busy(wait func()) {
	p.container.measure(func(m *meter) { m.cores++ })
	defer p.container.measure(func(m *meter) { m.cores-- })
	wait()
}

// Occupy counts memory that the real program would use, and this one does not, until the process ends.
func (p *Process) Occupy(bytes int64) {
	p.stopIfEnded()
	p.occupied += bytes
	p.container.addMemory(bytes)
	p.stopIfEnded()
}

// Allocate counts memory that the program really holds, until it is freed or the program ends. Whatever
// a user can make large must be counted. Past a limit, the container is killed.
func (p *Process) Allocate(bytes int) {
	p.stopIfEnded()
	p.hold(int64(bytes))
	p.stopIfEnded()
}

// Free undoes Allocate.
func (p *Process) Free(bytes int) {
	if !p.ended {
		p.hold(-min(int64(bytes), p.held))
	}
}

// RunOutOfMemory kills the container, for a request that no limit would allow.
func (p *Process) RunOutOfMemory() { p.Allocate(containerCeiling + 1) }

func (p *Process) hold(bytes int64) {
	c, r := p.container, p.runtime
	p.held += bytes
	c.held += bytes
	r.held += bytes
	c.addMemory(bytes)
	if bytes > 0 && r.held > runtimeCeiling {
		r.largest().kill(outOfMemory)
	}
}

var outOfMemory = Exit{Code: SIGKILL.status(), OOMKilled: true}

func (c *Container) addMemory(bytes int64) {
	c.mu.Lock()
	c.meter.Memory += bytes
	overLimit := c.meter.memoryLimit > 0 && c.meter.Memory > c.meter.memoryLimit
	c.mu.Unlock()
	if bytes >= 0 && (overLimit || c.held > containerCeiling) {
		c.kill(outOfMemory)
	}
}

func (r *Runtime) largest() (largest *Container) {
	for c := range r.containers {
		if largest == nil || c.held > largest.held {
			largest = c
		}
	}
	return largest
}

package programs

import (
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// stress shows as using processors and memory, and uses neither. Two images have a program of this name, with different flags.
func stress(p *userland.Process) int {
	line := flags.ParseGo(p, "cpu= cpus= vm= vm-bytes= vm-hang= vm-keep timeout=", p.Args[1:])
	cpus, vms := line.Int("cpu", line.Int("cpus", 0)), line.Int("vm", 0)
	const maxWorkers = 64
	if cpus < 0 || vms < 0 || cpus > maxWorkers || vms > maxWorkers {
		p.Refuse("with so many workers")
	}
	p.Printf("stress: info: [%d] dispatching hogs: %d cpu, 0 io, %d vm, 0 hdd\n", p.PID(), cpus, vms)
	for range vms {
		p.Occupy(flags.Bytes(p, line.String("vm-bytes", "256M")))
	}
	if !line.Has("vm-hang") {
		cpus += vms
	}
	for range cpus {
		if err := p.Go(func(worker *userland.Process) {
			for {
				worker.Compute(time.Hour)
			}
		}); err != nil {
			return p.Fail(1, "can't fork: %v", err)
		}
	}
	if !line.Has("timeout") {
		return userland.Idle
	}
	duration := line.Duration("timeout", flags.Forever)
	p.Sleep(duration)
	p.Printf("stress: info: [%d] successful run completed in %ds\n", p.PID(), int(duration.Seconds()))
	return 0
}

package kubelet

import (
	"cmp"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

const (
	// What a scripted container uses, having no process to measure.
	idleMilliCPU  = 1
	idleMemory    = 8 << 20
	cpuPerRequest = time.Millisecond

	// minWindow is the shortest time over which the use of CPU is averaged.
	minWindow = 2 * time.Second
)

// A meter turns a total of CPU time into a rate. It takes a reading only when it is asked, and so needs no timer.
type meter struct {
	requests     atomic.Int64 // that the script has answered
	older, newer reading
}

type reading struct {
	age time.Duration // of the run
	cpu time.Duration
}

func (m *meter) milliCPU(now reading) int64 {
	if now.age-m.newer.age >= minWindow {
		m.older, m.newer = m.newer, now
	}
	return int64(1000 * float64(now.cpu-m.older.cpu) / float64(max(now.age-m.older.age, minWindow)))
}

// Usage returns the simulated use of CPU and memory of each running container of a Pod, by name. CPU is the
// average since a recent call, or else since the container started. It needs no API server.
func (f *Fleet) Usage(pod *corev1.Pod) map[string]corev1.ResourceList {
	if isMirror(pod) {
		return f.mirrors.usage(pod)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	usage := map[string]corev1.ResourceList{}
	if s := f.sandboxes[loop.KeyOf(pod)]; s != nil && s.pod.UID == pod.UID {
		for _, c := range s.containers {
			if c.running() {
				usage[c.name] = c.usage(f.clock.Now())
			}
		}
	}
	return usage
}

func (c *container) usage(now time.Time) corev1.ResourceList {
	r, memory := c.last, int64(idleMemory)
	total := reading{now.Sub(r.started), time.Duration(r.meter.requests.Load()) * cpuPerRequest}
	if r.box != nil {
		measured := r.box.Usage()
		total.cpu, memory = total.cpu+measured.CPU, measured.Memory
	}
	usage := corev1.ResourceList{
		corev1.ResourceCPU:    *cmp.Or(c.script.cpu, resource.NewMilliQuantity(max(r.meter.milliCPU(total), idleMilliCPU), resource.DecimalSI)),
		corev1.ResourceMemory: *cmp.Or(c.script.memory, resource.NewQuantity(memory, resource.BinarySI)),
	}
	for name, used := range usage {
		if limit := *c.limit(name); !limit.IsZero() && used.Cmp(limit) > 0 {
			used = limit
		}
		usage[name] = used.DeepCopy()
	}
	return usage
}

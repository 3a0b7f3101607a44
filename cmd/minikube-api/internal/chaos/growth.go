package chaos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/minikubeapi/minikube-api/internal/parts"
)

// Raft's log, etcd's files, the watch cache and the timeline all fill up to a limit, and the history keeps every
// operation. No allowance depends on the number of faults.
const (
	spareDescriptors   = 16
	spareHeap          = 96 << 20
	heapPerOperation   = 1 << 10
	spareDiskPerMember = 96 << 20
	// lingering outlasts the timeouts of the connections that a fault leaves behind.
	lingering = 30 * time.Second
)

// usage is what this process holds, and its members' files.
type usage struct{ goroutines, descriptors, heap, disk int64 }

// growth is the usage with the cluster whole and the clients at rest, before the faults and after.
type growth struct{ before, after, allowed usage }

func (r *run) usage() usage {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/dev/fd") // Windows has none to count.
	now := usage{goroutines: int64(runtime.NumGoroutine()), descriptors: int64(len(open)), heap: int64(memory.HeapAlloc)}
	if members := parts.Of(r.cluster).Members; members != nil {
		_ = filepath.WalkDir(members.Dir(), func(path string, _ fs.DirEntry, _ error) error {
			if file, err := os.Stat(path); err == nil { // etcd may have just purged it.
				now.disk += file.Size()
			}
			return nil
		})
	}
	return now
}

// measureGrowth looks again while there is too much, since requests and idle connections come and go.
func (r *run) measureGrowth(ctx context.Context, before usage) *growth {
	g := &growth{before: before, allowed: usage{
		goroutines:  before.goroutines * 11 / 10,
		descriptors: before.descriptors + spareDescriptors,
		heap:        before.heap + spareHeap + heapPerOperation*int64(len(r.history.operations)),
		disk:        before.disk + spareDiskPerMember*int64(len(r.shape(ctx).members)),
	}}
	ctx, cancel := context.WithTimeout(ctx, lingering)
	defer cancel()
	for g.after = r.usage(); len(g.excesses()) > 0 && sleep(ctx, time.Second); {
		g.after = r.usage()
	}
	return g
}

func (g *growth) excesses() (found []string) {
	check := func(what string, after, allowed int64) {
		if after > allowed {
			found = append(found, fmt.Sprintf("%d %s, where %d are allowed", after, what, allowed))
		}
	}
	check("goroutines", g.after.goroutines, g.allowed.goroutines)
	check("descriptors", g.after.descriptors, g.allowed.descriptors)
	check("bytes of heap", g.after.heap, g.allowed.heap)
	check("bytes on disk", g.after.disk, g.allowed.disk)
	return found
}

func checkGrowth(h *history) Verdict {
	v := Verdict{Claim: "nothing leaked"}
	g := h.growth
	if g == nil {
		v.Skipped, v.Counts = true, "the dashboard and its record would count"
		return v
	}
	v.Counts = fmt.Sprintf("goroutines %d to %d, descriptors %d to %d, heap %d to %d MiB, disk %d to %d MiB",
		g.before.goroutines, g.after.goroutines, g.before.descriptors, g.after.descriptors,
		g.before.heap>>20, g.after.heap>>20, g.before.disk>>20, g.after.disk>>20)
	v.Violations = g.excesses()
	return v
}

// saveProfiles returns the file that says what the goroutines are doing, and where the heap was allocated.
func (r *run) saveProfiles() (string, error) {
	var text bytes.Buffer
	path, err := r.file("profiles.txt")
	if err = errors.Join(err, pprof.Lookup("goroutine").WriteTo(&text, 1), pprof.Lookup("heap").WriteTo(&text, 1)); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, text.Bytes(), 0o644)
}

package quiet

import (
	"fmt"
	"os"
	"runtime"
)

// leastShare keeps time moving in a container, which sees the load of processors that it does not use.
const leastShare = 0.1

// share is how much of a processor a thread that woke now would get, from leastShare to 1. Only Linux says.
func share() float64 {
	text, _ := os.ReadFile("/proc/loadavg")
	var average float64
	runnable := 1
	_, _ = fmt.Sscanf(string(text), "%f %f %f %d/", &average, &average, &average, &runnable)
	return max(leastShare, min(1, float64(runtime.GOMAXPROCS(0))/float64(runnable)))
}

//go:build unix

package specimens

import (
	"context"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// tenWrites makes five for each size: four Secrets, and its status.
var tenWrites = design{owns: secrets, reconcile: func(ctx context.Context, o operator, w *Widget) error {
	for n := range 4 * w.Spec.Size {
		if err := o.ensure(ctx, secretOf(w, n)); err != nil {
			return err
		}
	}
	return o.report(ctx, w, func(s *widgetStatus) { s.Size = w.Spec.Size })
}}

// BenchmarkTenWrites explores with every default. The processor time is that of the whole process, so it includes the
// controller's own and the clean runs.
func BenchmarkTenWrites(b *testing.B) {
	var plans int
	before := processorTime(b)
	for b.Loop() {
		got := explore(b, simtest.Exploration{
			Controller: func(ctx context.Context, config *rest.Config) error { return tenWrites.run(ctx, config, true) },
			Steps:      sizes(1, 2), Load: []string{"testdata"},
		})
		found := regexp.MustCompile(`(?s)makes 10 writes.*Nothing found in (\d+) plans`).FindStringSubmatch(got.log)
		if found == nil {
			b.Fatal("want ten writes, and no finding")
		}
		n, _ := strconv.Atoi(found[1])
		plans += n
	}
	b.ReportMetric(float64(plans)/float64(b.N), "plans")
	b.ReportMetric(float64((processorTime(b)-before).Milliseconds())/float64(plans), "cpu-ms/plan")
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

package sim_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/sim"
)

// startWriteStop times a cluster from nothing to its first write over TLS, and then its stop.
func startWriteStop(t testing.TB, config sim.Config) (start, stop time.Duration, err error) {
	began := time.Now()
	cluster, err := sim.Start(t.Context(), config)
	if err != nil {
		return 0, 0, err
	}
	err = createNote(t, configMapsAt(cluster.RESTConfig()), "note")
	start = time.Since(began)
	err = errors.Join(err, cluster.Close())
	return start, time.Since(began) - start, err
}

func reportMedian(b *testing.B, times []time.Duration, unit string) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
}

func BenchmarkLaterClusters(b *testing.B) {
	for _, c := range []struct {
		name   string
		config sim.Config
	}{{"default", sim.Config{}}, {"bare", bareConfig}} {
		b.Run(c.name, func(b *testing.B) {
			var starts, stops []time.Duration
			for b.Loop() {
				start, stop, err := startWriteStop(b, c.config)
				noError(b, err)
				starts, stops = append(starts, start), append(stops, stop)
			}
			reportMedian(b, starts, "ms-to-first-write")
			reportMedian(b, stops, "ms-to-stop")
		})
	}
}

// BenchmarkFirstCluster starts this binary again for each cluster. Its ns/op is that whole process, from exec to exit.
func BenchmarkFirstCluster(b *testing.B) {
	if os.Getenv("SIM_TEST_FIRST") != "" {
		start, _, err := startWriteStop(b, sim.Config{})
		noError(b, err)
		fmt.Fprintln(os.Stderr, int64(start))
		return
	}
	var starts []time.Duration
	for b.Loop() {
		var printed bytes.Buffer
		child := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkFirstCluster$", "-test.benchtime=1x")
		child.Env, child.Stderr = append(os.Environ(), "SIM_TEST_FIRST=1"), &printed
		noError(b, child.Run())
		var start time.Duration
		_, err := fmt.Fscan(&printed, &start)
		noError(b, err)
		starts = append(starts, start)
	}
	reportMedian(b, starts, "ms-to-first-write")
}

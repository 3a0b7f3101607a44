// Benchmark drives minikube-api and envtest with the same client, turn about, and prints how they compare.
// A server that does nothing but speak HTTP/2 runs beside them, to show how much of the time is the client's own.
//
//	KUBEBUILDER_ASSETS=DIR go run ./internal/testing/benchmark [-rounds N] [-run PATTERN] [-idle]
//	go run ./internal/testing/benchmark [-members N] -scale | -churn DURATION
//
// DIR must hold the real etcd and kube-apiserver. docs/performance.md has the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/pprof"
)

var (
	rounds   = flag.Int("rounds", 5, "turns that each server gets; the median counts")
	only     = flag.String("run", "", "measure only the work whose name matches")
	scale    = flag.Bool("scale", false, "measure 100,000 objects instead, without envtest")
	atRest   = flag.Bool("idle", false, "measure the processor time of servers at rest instead")
	churning = flag.Duration("churn", 0, "measure what this long a churn of CRDs and namespaces leaves behind instead, without envtest")
	members  = flag.Int("members", 3, "etcd members for -scale, -churn and -once")
	profile  = flag.String("cpuprofile", "", "write a CPU profile of this process to a file")
	once     = flag.Bool("once", false, "start one cluster, print the milliseconds and megabytes that it took, and exit")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	wanted, err := regexp.Compile(*only)
	switch {
	case err != nil:
		return err
	case *once:
		return printFirstStart(ctx, whole(*members))
	case *scale:
		return bare(*members).with(ctx, func(c *client) error { return measureScale(ctx, c, os.Stdout, 2000) })
	case *churning > 0:
		return whole(*members).with(ctx, func(c *client) error { return measureChurn(ctx, c, os.Stdout, *churning) })
	case os.Getenv("KUBEBUILDER_ASSETS") == "":
		return errors.New("set KUBEBUILDER_ASSETS to a folder with the real etcd and kube-apiserver")
	case *atRest:
		return measureIdle(ctx, os.Stdout)
	}
	fmt.Printf("%s %s/%s, %d cores, median of %d rounds\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *rounds)
	results := &results{wanted: wanted}
	for range *rounds {
		if err := measureLifecycle(ctx, results); err != nil {
			return err
		}
		if err := measureThroughput(ctx, results); err != nil {
			return err
		}
	}
	return results.print(os.Stdout)
}

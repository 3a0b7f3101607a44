package simtest

import (
	"testing"

	"github.com/minikubeapi/minikube-api/sim"
)

// New starts a cluster, and closes it when the test ends. A panic in the cluster fails the test, with its stack.
func New(t testing.TB, config sim.Config) *sim.Cluster {
	t.Helper()
	config.Logger = reportingPanics(t, config.Logger)
	cluster, err := sim.Start(t.Context(), config)
	if err != nil {
		t.Fatalf("starting a cluster: %v", err)
	}
	t.Cleanup(func() {
		t.Helper()
		if t.Failed() {
			t.Log(report(cluster))
		}
		if err := cluster.Close(); err != nil {
			t.Errorf("closing the cluster: %v", err)
		}
	})
	return cluster
}

// Load applies the CRDs and other manifests in files and folders, as [sim.Cluster.ApplyFiles] does.
func Load(t testing.TB, cluster *sim.Cluster, paths ...string) {
	t.Helper()
	if _, err := cluster.ApplyFiles(t.Context(), paths...); err != nil {
		t.Fatal(err)
	}
}

// Apply applies YAML or JSON, as [sim.Cluster.Apply] does.
func Apply(t testing.TB, cluster *sim.Cluster, manifest string) []sim.Outcome {
	t.Helper()
	outcomes, err := cluster.Apply(t.Context(), manifest)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

// Inject starts a fault. If it has not fired by the end, the test fails: it did not test what it meant to.
func Inject(t testing.TB, cluster *sim.Cluster, fault sim.Fault) *sim.ActiveFault {
	t.Helper()
	active, err := cluster.Inject(fault)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		t.Helper()
		if active.Fired() == 0 && !t.Failed() && !t.Skipped() {
			t.Errorf("the fault never fired: no request matched %+v", fault.Match)
		}
	})
	return active
}

package simtest

import (
	"log/slog"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/project"
	"github.com/minikubeapi/minikube-api/internal/report"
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
			t.Log(report.Write(cluster.RESTConfig(), parts.Of(cluster)))
			offerInspection(t, cluster)
		}
		if err := cluster.Close(); err != nil {
			t.Errorf("closing the cluster: %v", err)
		}
	})
	return cluster
}

// reportingPanics returns a logger that fails a test for each panic, and passes everything on to the test's own.
func reportingPanics(t testing.TB, own *slog.Logger) *slog.Logger {
	panics := report.Panics(func(problem string) { t.Errorf("%s", problem) })
	if own == nil {
		return slog.New(panics)
	}
	return slog.New(slog.NewMultiHandler(panics, own.Handler()))
}

// Load applies the CRDs and other manifests in files and folders, as [sim.Cluster.ApplyFiles] does. A folder that
// has a kustomization is built first, as by kubectl apply -k.
func Load(t testing.TB, cluster *sim.Cluster, paths ...string) {
	t.Helper()
	if err := project.Load(t.Context(), cluster.RESTConfig(), paths...); err != nil {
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
		if !t.Failed() && !t.Skipped() {
			fail(t, report.Unfired(apifault.Match(fault.Match), active.Fired()))
		}
	})
	return active
}

// Operator applies the service accounts, roles and bindings among the manifests, and returns a config for the
// account that they are bound to. Roles without any binding are bound to default/operator. Each permission that
// the account turns out to lack fails the test, by name.
//
//	manager, err := ctrl.NewManager(simtest.Operator(t, cluster, "config/rbac"), ctrl.Options{})
func Operator(t testing.TB, cluster *sim.Cluster, paths ...string) *rest.Config {
	t.Helper()
	account, err := project.LoadRole(t.Context(), cluster.RESTConfig(), paths...)
	if err != nil {
		t.Fatal(err)
	}
	config, err := cluster.ServiceAccountConfig(t.Context(), account.Namespace, account.Name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		t.Helper()
		fail(t, report.MissingPermissions(&parts.Of(cluster).Faults.Log, account))
	})
	return config
}

func fail(t testing.TB, problems []string) {
	t.Helper()
	for _, problem := range problems {
		t.Errorf("%s", problem)
	}
}

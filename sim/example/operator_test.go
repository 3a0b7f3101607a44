package main

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	batchv1 "k8s.io/api/batch/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

var jobCreates = sim.Match{User: "operator", Verb: "create", Resource: "jobs"}

// The test that everybody writes. It cannot tell the two versions apart.
func TestABackupGetsOneJob(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]starter{"naive": startNaively, "fixed": startOnce} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := clusterWithOperator(t, start)
			simtest.Load(t, cluster, "backup.yaml")
			expectJobs(t, cluster, 1)
		})
	}
}

// One more line tells them apart: the first create commits, and the operator hears that it timed out.
func TestAnAmbiguousWrite(t *testing.T) {
	t.Parallel()
	for _, version := range []struct {
		name  string
		start starter
		jobs  int
	}{
		{"naive creates twice", startNaively, 2},
		{"fixed creates once", startOnce, 1},
	} {
		t.Run(version.name, func(t *testing.T) {
			t.Parallel()
			cluster := clusterWithOperator(t, version.start)
			simtest.Inject(t, cluster, sim.Fault{Match: jobCreates, AfterCommit: true, Times: 1})
			simtest.Load(t, cluster, "backup.yaml")
			expectJobs(t, cluster, version.jobs)
		})
	}
}

// The same doubt, from its real cause: etcd loses its majority with the create on its way.
func TestTheFixedOperatorSurvivesQuorumLoss(t *testing.T) {
	t.Parallel()
	cluster := clusterWithOperator(t, startOnce)
	held := simtest.Inject(t, cluster, sim.Fault{Match: jobCreates, Delay: time.Hour})
	simtest.Load(t, cluster, "backup.yaml")
	simtest.WaitFor(t, 1, func(context.Context) (int, error) { return held.Fired(), nil })

	if _, err := cluster.KillMember(t.Context(), "follower,follower"); err != nil {
		t.Fatal(err)
	}
	held.Remove()
	simtest.WaitFor(t, true, func(context.Context) (bool, error) {
		return slices.ContainsFunc(cluster.Requests(jobCreates), func(r sim.Request) bool { return r.Code >= 500 }), nil
	})
	if _, err := cluster.StartMember(t.Context(), "all"); err != nil {
		t.Fatal(err)
	}
	expectJobs(t, cluster, 1)
}

func clusterWithOperator(t *testing.T, start starter) *sim.Cluster {
	cluster := simtest.New(t, sim.Config{})
	simtest.Load(t, cluster, "crd.yaml")
	config, err := cluster.UserConfig("operator", "system:masters")
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- run(t.Context(), config, start) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return cluster
}

// expectJobs counts the Jobs once the operator has finished with the Backup.
func expectJobs(t *testing.T, cluster *sim.Cluster, want int) {
	t.Helper()
	c, err := client.New(cluster.RESTConfig(), client.Options{Scheme: newScheme()})
	if err != nil {
		t.Fatal(err)
	}
	simtest.WaitFor(t, true, func(ctx context.Context) (bool, error) {
		var backup Backup
		err := c.Get(ctx, client.ObjectKey{Namespace: "default", Name: "nightly"}, &backup)
		return backup.Status.Job != "", err
	})
	var jobs batchv1.JobList
	if err := c.List(t.Context(), &jobs); err != nil {
		t.Fatal(err)
	}
	if len(jobs.Items) != want {
		t.Errorf("the Backup has %d Jobs, want %d", len(jobs.Items), want)
	}
}

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

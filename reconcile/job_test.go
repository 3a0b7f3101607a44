package reconcile_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	work    = jobs + "/work"
	outcome = `{.status.succeeded}/{.status.failed} {.status.conditions[?(@.status=="True")].type}`
	endless = "minikube-api/run-for: 1h"
	failing = `minikube-api/exit-code: "7"`
)

func jobSpec(spec, behaviour string) string {
	return fmt.Sprintf("{template: {metadata: {annotations: {%s}}, spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}}, %s}", behaviour, spec)
}

func (l lab) job(spec, behaviour string) {
	l.t.Helper()
	l.apply("{apiVersion: batch/v1, kind: Job, metadata: {name: work}, spec: " + jobSpec(spec, behaviour) + "}")
}

func TestJobEnds(t *testing.T) {
	t.Parallel()
	const complete, failed = " SuccessCriteriaMet Complete CompletionsReached", " FailureTarget Failed "
	for name, test := range map[string]struct {
		spec, behaviour, want string
		parallelism           int
	}{
		"once":          {"", "", "1/" + complete, 1},
		"two at a time": {"completions: 5, parallelism: 2", "", "5/" + complete, 2},
		"a work queue":  {"parallelism: 3", "", "3/" + complete, 3},
		"indexed":       {"completions: 4, parallelism: 3, completionMode: Indexed", "", "4/ 0-3" + complete, 3},
		"backoff limit": {"backoffLimit: 2", failing, "/3" + failed + "BackoffLimitExceeded", 1},
		"deadline":      {"activeDeadlineSeconds: 3", endless, "/1" + failed + "DeadlineExceeded", 1},
		"failure policy": {
			"podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [7]}}]}", failing,
			"/1" + failed + "PodFailurePolicy", 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := smallLab(t, "job", "scheduler")
			replay := l.record()
			l.job(test.spec, test.behaviour)
			l.await(work, outcome+" {.status.completedIndexes} {.status.conditions[?(@.type=='FailureTarget')].reason}{.status.conditions[?(@.type=='Complete')].reason}", test.want)
			l.expect(pods, "{.items[*].metadata.finalizers}", "")
			if _, most := span(replay(), alive); most > test.parallelism {
				t.Errorf("%d Pods ran at once, want at most %d", most, test.parallelism)
			}
		})
	}
}

func TestJobCountsEachPodOnce(t *testing.T) {
	l := smallLab(t, "job", "scheduler")
	user := account + "job-controller"
	l.inject(sim.Fault{Match: sim.Match{User: user, Resource: "jobs/status"}, AfterCommit: true, Times: 8})
	l.inject(sim.Fault{Match: sim.Match{User: user, Verb: "patch", Resource: "pods"}, AfterCommit: true, Times: 3})
	l.job("completions: 6, parallelism: 2", "")
	// Somebody tidies up as it goes.
	simtest.WaitFor(t, true, func(context.Context) (bool, error) {
		l.delete(pods+"?fieldSelector=status.phase=Succeeded", background)
		return strings.Contains(l.get(work, outcome), "Complete"), nil
	})
	l.expect(work, outcome, "6/ SuccessCriteriaMet Complete")
	if n := len(l.written("job-controller", "create", "pods")); n != 6 {
		t.Errorf("%d Pods were created, want 6", n)
	}
}

func TestSuspensionIsNoFailure(t *testing.T) {
	l := smallLab(t, "job", "scheduler")
	l.job("backoffLimit: 0", endless)
	l.await(work, "{.status.ready}", "1")
	l.patch(work, "spec: {suspend: true}")
	l.await(pods, names, "")
	l.patch(work, "spec: {suspend: false}")
	l.settle()
	l.expect(work, "{.status.ready} "+outcome+condition("Suspended"), "1 / False:JobResumed")
}

func TestPodsOfADeletedJobAreLetGo(t *testing.T) {
	t.Parallel()
	for policy, want := range map[metav1.DeletionPropagation]string{background: "", foreground: "", orphan: "v1"} {
		t.Run(string(policy), func(t *testing.T) {
			l := smallLab(t, "job", "garbage-collector")
			l.job("", "")
			l.await(pods, "{.items[*].metadata.finalizers[*]}", "batch.kubernetes.io/job-tracking")
			l.delete(work, policy)
			l.await(work, outcome, gone)
			l.await(pods, images+"{.items[*].metadata.finalizers}", want)
		})
	}
}

func TestFinishedJobExpires(t *testing.T) {
	l := smallLab(t)
	l.job("ttlSecondsAfterFinished: 3600", "")
	l.settle()
	l.expect(work, outcome, "1/ SuccessCriteriaMet Complete")
	l.patch(work, "spec: {ttlSecondsAfterFinished: 1}")
	l.await(work, outcome, gone)
	l.expect(pods, names, "")
}

func TestCronJobMakesUpTheLastMissedTime(t *testing.T) {
	t.Parallel()
	year := time.Now().UTC().Year()
	due := fmt.Sprint("yearly-", time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Unix()/60)
	for name, test := range map[string]struct{ spec, behaviour, want string }{
		"allow":         {"", endless, "earlier " + due},
		"forbid":        {"concurrencyPolicy: Forbid", endless, "earlier"},
		"replace":       {"concurrencyPolicy: Replace", endless, due},
		"suspended":     {"suspend: true", endless, "earlier"},
		"too late":      {"startingDeadlineSeconds: 1", endless, "earlier"},
		"history limit": {"successfulJobsHistoryLimit: 1", "", due},
	} {
		t.Run(name, func(t *testing.T) {
			l := smallLab(t, "cronjob", "job", "scheduler")
			job := jobSpec("", test.behaviour)
			l.apply(fmt.Sprintf("{apiVersion: batch/v1, kind: CronJob, metadata: {name: yearly}, spec: {schedule: 0 0 1 1 *, timeZone: UTC, jobTemplate: {spec: %s}, %s}}", job, test.spec))
			owner := strings.Replace(l.ownedBy(cronJobs+"/yearly"), "blockOwnerDeletion", "controller", 1)
			l.apply(fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: earlier, %s}, spec: %s}", owner, job))
			l.settle()
			l.expect(jobs, names, "earlier")
			l.patch(cronJobs+"/yearly/status", fmt.Sprintf(`status: {lastScheduleTime: "%d-01-01T00:00:00Z"}`, year-3))
			l.settle()
			l.expect(jobs, names, test.want)
		})
	}
}

func TestCronJobWakesOnTime(t *testing.T) {
	l := smallLab(t, "cronjob")
	l.apply(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: often}, spec: {schedule: "@every 2s", jobTemplate: {spec: ` + jobSpec("", "") + "}}}")
	l.await(cronJobs+"/often", "{.status.active[0].kind}", "Job")
}

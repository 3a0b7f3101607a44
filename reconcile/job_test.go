package reconcile_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	work    = "jobs/work"
	outcome = clustertest.AnyOrder + `{.status.succeeded}/{.status.failed} {.status.conditions[?(@.status=="True")].type}`
	endless = "minikube-api/run-for: 1h"
	failing = `minikube-api/exit-code: "7"`
)

func jobSpec(spec, behaviour string) string {
	return fmt.Sprintf("{template: {metadata: {annotations: {%s}}, spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}}, %s}", behaviour, spec)
}

func job(c *clustertest.Cluster, spec, behaviour string) {
	c.T.Helper()
	c.Create("{apiVersion: batch/v1, kind: Job, metadata: {name: work}, spec: " + jobSpec(spec, behaviour) + "}")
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
			c := running(t, "job", "scheduler")
			replay := record(c)
			job(c, test.spec, test.behaviour)
			c.Await(work, outcome+" {.status.completedIndexes} {.status.conditions[?(@.type=='FailureTarget')].reason}{.status.conditions[?(@.type=='Complete')].reason}", test.want)
			c.Expect("pods", "{.items[*].metadata.finalizers}", "")
			if _, most := span(replay(), podstate.Active); most > test.parallelism {
				t.Errorf("%d Pods ran at once, want at most %d", most, test.parallelism)
			}
		})
	}
}

func TestJobCountsEachPodOnce(t *testing.T) {
	c := running(t, "job", "scheduler")
	user := account + "job-controller"
	simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{User: user, Resource: "jobs/status"}, AfterCommit: true, Times: 8})
	simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{User: user, Verb: "patch", Resource: "pods"}, AfterCommit: true, Times: 3})
	job(c, "completions: 6, parallelism: 2", "")
	// Somebody tidies up as it goes.
	simtest.WaitFor(t, true, func(context.Context) (bool, error) {
		c.Delete("pods?fieldSelector=status.phase=Succeeded")
		return strings.Contains(c.Get(work, outcome), "Complete"), nil
	})
	c.Expect(work, outcome, "6/ SuccessCriteriaMet Complete")
	if n := len(written(c, "job-controller", "create", "pods")); n != 6 {
		t.Errorf("%d Pods were created, want 6", n)
	}
}

// resumedAfter returns a cluster with a Job that ran, was suspended for a time, and has just been resumed.
func resumedAfter(t *testing.T, pause time.Duration, spec string) *clustertest.Cluster {
	c := running(t, "job", "scheduler")
	job(c, spec, endless)
	c.Await(work, "{.status.ready}", "1")
	c.Patch(work, "spec: {suspend: true}")
	c.Await("pods", names, "")
	c.Must(c.AdvanceClock(t.Context(), pause))
	c.Patch(work, "spec: {suspend: false}")
	return c
}

func TestSuspensionIsNoFailure(t *testing.T) {
	c := resumedAfter(t, time.Minute, "backoffLimit: 0") // long enough for the start time to change
	c.Expect(work, outcome+" {.status.ready} "+condition("Suspended"), "1 / False:JobResumed")
}

func TestAJobThatIsResumedAfterItsDeadlineFails(t *testing.T) {
	c := resumedAfter(t, time.Hour, "activeDeadlineSeconds: 600")
	c.Expect(work, condition("Failed"), "True:DeadlineExceeded")
}

func TestPodsOfADeletedJobAreLetGo(t *testing.T) {
	t.Parallel()
	for policy, want := range map[metav1.DeletionPropagation]string{background: "", foreground: "", orphan: "v1"} {
		t.Run(string(policy), func(t *testing.T) {
			c := running(t, "job", "garbage-collector")
			job(c, "", "")
			c.Await("pods", "{.items[*].metadata.finalizers[*]}", "batch.kubernetes.io/job-tracking")
			c.Delete(work, policy)
			c.Await(work, outcome, clustertest.Gone)
			c.Await("pods", images+"{.items[*].metadata.finalizers}", want)
		})
	}
}

func TestFinishedJobExpires(t *testing.T) {
	c := running(t)
	job(c, "ttlSecondsAfterFinished: 3600", "")
	c.Expect(work, outcome, "1/ SuccessCriteriaMet Complete")
	c.Patch(work, "spec: {ttlSecondsAfterFinished: 1}")
	c.Await(work, outcome, clustertest.Gone)
	c.Expect("pods", names, "")
}

// endIndex ends the running Pod of one number, in a cluster where no node will.
func endIndex(c *clustertest.Cluster, index int, status string) {
	c.T.Helper()
	c.AwaitSettled()
	pods := fmt.Sprint("pods?batch.kubernetes.io/job-completion-index=", index)
	c.Patch("pods/"+c.Get(pods, `{.items[?(@.status.phase=="Pending")].metadata.name}`)+"/status", "status: {"+status+"}")
}

func TestIndexedJobsEndByTheirPolicies(t *testing.T) {
	t.Parallel()
	const won, lost = "phase: Succeeded", "phase: Failed"
	const hopeless = lost + ", containerStatuses: [{name: main, state: {terminated: {exitCode: 7}}}]"
	type end struct {
		index  int
		status string
	}
	for name, test := range map[string]struct {
		spec string
		ends []end
		want string // completed/failed indexes, failed Pods, and the reason
	}{
		"a leader":      {"successPolicy: {rules: [{succeededIndexes: '0'}]}", []end{{2, won}, {0, won}}, "0,2//:SuccessPolicy"},
		"any two":       {"successPolicy: {rules: [{succeededCount: 2}]}", []end{{1, won}, {2, won}}, "1,2//:SuccessPolicy"},
		"retries":       {"backoffLimitPerIndex: 1", []end{{1, lost}, {0, lost}, {1, lost}, {0, won}, {2, won}}, "0,2/1/3:FailedIndexes"},
		"both limits":   {"backoffLimitPerIndex: 5, backoffLimit: 0", []end{{0, lost}}, "//3:BackoffLimitExceeded"},
		"too many lost": {"backoffLimitPerIndex: 0, maxFailedIndexes: 1", []end{{0, lost}, {1, lost}}, "/0,1/3:MaxFailedIndexesExceeded"},
		"a fatal code":  {"backoffLimitPerIndex: 5, podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [7]}}]}", []end{{0, hopeless}}, "//3:PodFailurePolicy"},
		"no second try": {"backoffLimitPerIndex: 5, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [7]}}]}", []end{{0, hopeless}, {1, won}, {2, won}}, "1,2/0/1:FailedIndexes"},
	} {
		t.Run(name, func(t *testing.T) {
			c := running(t, "job")
			job(c, "completionMode: Indexed, completions: 3, parallelism: 3, "+test.spec, "")
			for _, e := range test.ends {
				endIndex(c, e.index, e.status)
			}
			c.Expect(work, "{.status.completedIndexes}/{.status.failedIndexes}/{.status.failed}:{.status.conditions[1].reason}", test.want)
			c.Expect("pods", "{.items[*].metadata.finalizers}", "")
		})
	}
}

func TestAnIndexedJobShrinksFromTheTop(t *testing.T) {
	c := running(t, "job")
	job(c, "completionMode: Indexed, completions: 4, parallelism: 4", "")
	endIndex(c, 2, "phase: Running")
	endIndex(c, 3, "phase: Succeeded")
	c.Expect(work, "{.status.completedIndexes}", "3")
	c.Patch(work, "spec: {completions: 2, parallelism: 2}")
	c.Expect("pods?fieldSelector=status.phase!=Succeeded", "{.items[*].spec.hostname}", "work-0 work-1")
	c.Expect(work, "{.status.active}{.status.completedIndexes}{.status.failed}", "2")
}

package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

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
			c := running(t, "cronjob", "job", "scheduler")
			job := jobSpec("", test.behaviour)
			c.Create(fmt.Sprintf("{apiVersion: batch/v1, kind: CronJob, metadata: {name: yearly}, spec: {schedule: 0 0 1 1 *, timeZone: UTC, jobTemplate: {spec: %s}, %s}}", job, test.spec))
			owner := controlledBy(c, "cronjobs/yearly")
			c.Create(fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: earlier, %s}, spec: %s}", owner, job))
			c.Expect("jobs", names, "earlier")
			c.Patch("cronjobs/yearly/status", fmt.Sprintf(`status: {lastScheduleTime: "%d-01-01T00:00:00Z", active: [{uid: %s}]}`,
				year-3, c.Get("jobs/earlier", "{.metadata.uid}")))
			c.Expect("jobs", names, test.want)
		})
	}
}

func TestCronJobWakesOnTime(t *testing.T) {
	c := running(t, "cronjob")
	c.Create(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: often}, spec: {schedule: "@every 2s", jobTemplate: {spec: ` + jobSpec("", "") + "}}}")
	c.Await("cronjobs/often", "{.status.active[0].kind}", "Job")
}

func TestAJobMadeByHandIsNotActive(t *testing.T) {
	c := running(t, "cronjob")
	c.Create(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: daily},
		spec: {schedule: 15 9 * * *, timeZone: Asia/Kolkata, concurrencyPolicy: Forbid, jobTemplate: {spec: ` + jobSpec("", "") + "}}}")
	c.Create(fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: now, %s}, spec: %s}", controlledBy(c, "cronjobs/daily"), jobSpec("", "")))
	c.Await("events?fieldSelector=reason=UnexpectedJob", "{.items[0].type}", "Warning")
	c.Patch("cronjobs/daily/status", `status: {lastScheduleTime: "2020-01-01T00:00:00Z"}`)
	c.Expect("cronjobs/daily", "{.status.active[*].kind}", "Job")
	scheduled := "jobs/" + c.Get("cronjobs/daily", "{.status.active[0].name}")
	if stamp := c.Get(scheduled, `{.metadata.annotations.batch\.kubernetes\.io/cronjob-scheduled-timestamp}`); !strings.HasSuffix(stamp, "T09:15:00+05:30") {
		t.Errorf("the Job is stamped %q", stamp)
	}
}

func TestANewScheduleWaitsForItsNextTime(t *testing.T) {
	c := running(t, "cronjob")
	c.Create(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: never}, spec: {schedule: 0 0 30 2 *, jobTemplate: {spec: ` + jobSpec("", "") + "}}}")
	c.Patch("cronjobs/never/status", `status: {lastScheduleTime: "2020-01-01T00:00:00Z"}`)
	c.AwaitSettled()
	c.Patch("cronjobs/never", "spec: {schedule: 0 0 1 1 *}")
	c.Expect("jobs", names, "")
	c.Patch("cronjobs/never", `spec: {schedule: "@every 1s"}`)
	c.Await("jobs", "{.items[0].kind}", "Job")
}

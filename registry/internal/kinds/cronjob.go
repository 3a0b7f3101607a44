package kinds

import (
	"strings"
	"time"
	_ "time/tzdata" // A time zone's name must be valid or not whatever the host has installed.

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
)

func cronJobKind() *Kind {
	return Definition[*batchv1.CronJob]{
		Version: batchv1.SchemeGroupVersion, Resource: "cronjobs", ShortNames: []string{"cj"}, Categories: inAll,
		Default:    func(c *batchv1.CronJob) { defaultPodSpec(&c.Spec.JobTemplate.Spec.Template.Spec) },
		Prepare:    dropGated[*batchv1.CronJob],
		Generation: SpecChanged[*batchv1.CronJob],
		Validate:   validateCronJob,
		ValidateCreate: func(at place, c *batchv1.CronJob) {
			// A Job's name is this and 11 characters more, and must fit in a label.
			at.child("metadata", "name").is(c.Name, atMost(52))
			warnOfHostname(at, c)
		},
		ValidateUpdate: hushUnlessNew[*batchv1.CronJob],
		Status:         &Part[*batchv1.CronJob]{},
		Columns:        workloadColumns("Name", "Schedule", "Timezone", "Suspend", "Active", "Last Schedule", "Age"), Wide: workloadWide,
		Cells: cronJobCells,
	}.Kind()
}

func validateCronJob(at place, c *batchv1.CronJob) {
	at, spec := at.child("spec"), &c.Spec
	at.check(spec)
	at.child("schedule").mayBe(spec.Schedule, cronSchedule)
	at.child("timeZone").nilOr(spec.TimeZone, timeZone)

	at, job := at.child("jobTemplate", "spec"), &spec.JobTemplate.Spec
	validateJobSpec(at, job)
	if job.Selector != nil {
		at.child("selector").invalid(job.Selector, "`selector` will be auto-generated")
	}
	if job.ManualSelector != nil && *job.ManualSelector {
		oneOf(at.child("manualSelector"), "true", "nil", "false")
	}
}

func cronSchedule(schedule string) []string {
	// This comes first because the parser panics on a zone with nothing after it.
	if strings.Contains(schedule, "TZ") {
		return []string{"cannot use TZ or CRON_TZ in schedule, use timeZone field instead"}
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func timeZone(name string) []string {
	if _, err := time.LoadLocation(name); err != nil || name == "" || strings.EqualFold(name, "Local") {
		return []string{"must name a time zone, such as Europe/Paris"}
	}
	return nil
}

func cronJobCells(c *batchv1.CronJob) []any {
	suspended, last, job := "False", any("<none>"), &c.Spec.JobTemplate.Spec
	if *c.Spec.Suspend {
		suspended = "True"
	}
	if c.Status.LastScheduleTime != nil {
		last = since(c.Status.LastScheduleTime.Time)
	}
	return []any{
		c.Name, c.Spec.Schedule, shown(c.Spec.TimeZone, "<none>"), suspended, len(c.Status.Active), last, age(c),
		containersCell(&job.Template), imagesCell(&job.Template), selectorCell(job.Selector),
	}
}

package workloads

import (
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// scheduleOf also returns the zone in which a Job's time is written.
func scheduleOf(cronJob *batchv1.CronJob) (cron.Schedule, *time.Location, error) {
	zone, err := time.LoadLocation(ptr.Deref(cronJob.Spec.TimeZone, "UTC"))
	if err != nil {
		return nil, nil, err
	}
	text := cronJob.Spec.Schedule
	if cronJob.Spec.TimeZone != nil && !strings.Contains(text, "TZ") {
		text = "TZ=" + *cronJob.Spec.TimeZone + " " + text
	}
	schedule, err := cron.ParseStandard(text)
	return schedule, zone, err
}

func wakeOnTime(c *loop.Controller, cronJob *batchv1.CronJob, schedule cron.Schedule) {
	if next := schedule.Next(c.Clock().Now()); !next.IsZero() {
		c.WakeAfter(loop.KeyOf(cronJob), c.Clock().Until(next))
	}
}

// lastDue returns the schedule's latest time after since and not after now, or zero. It looks back in widening
// windows, so that a long absence is not walked minute by minute.
func lastDue(schedule cron.Schedule, since, now time.Time) (due time.Time) {
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok && now.Sub(since) >= every.Delay {
		return since.Add(now.Sub(since).Truncate(every.Delay))
	}
	for window := time.Minute; due.IsZero() && window < 10*365*24*time.Hour; window *= 4 {
		from := slices.MaxFunc([]time.Time{since, now.Add(-window)}, time.Time.Compare)
		for t := schedule.Next(from); !t.IsZero() && !t.After(now); t = schedule.Next(t) {
			due = t
		}
	}
	return due
}

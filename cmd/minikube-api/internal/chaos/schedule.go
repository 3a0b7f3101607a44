package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/sim"
)

const maxScheduleBytes = 8 << 20

// The two steps that are not commands of the program.
const (
	sleepStep = "sleep" // lets a time pass
	awaitStep = "await" // waits until a write is acknowledged
)

// A Step is a line of a schedule: a command of this program without the program's name, or sleep or await.
type Step struct {
	action   string
	args     []string
	duration time.Duration // the last argument, if the action takes one
}

func (s Step) String() string { return strings.Join(append([]string{s.action}, s.args...), " ") }

func (s Step) who() string { return strings.Join(s.args, ",") }

// An action returns whom it struck.
type action struct {
	usage string // a word for each argument; the last may end in ...
	fault bool
	do    func(context.Context, *sim.Cluster, Step) (string, error)
}

var actions = map[string]action{
	sleepStep: {usage: "DURATION"},
	awaitStep: {},

	"member kill":    {"WHO...", true, onSome((*sim.Cluster).KillMember)},
	"member start":   {"WHO...", false, onSome((*sim.Cluster).StartMember)},
	"member pause":   {"WHO...", true, onSome((*sim.Cluster).PauseMember)},
	"member resume":  {"WHO...", false, onSome((*sim.Cluster).ResumeMember)},
	"member isolate": {"WHO...", true, onSome((*sim.Cluster).IsolateMember)},
	"member heal":    {"WHO...", false, onSome((*sim.Cluster).HealMember)},
	"member replace": {"WHO...", true, onSome((*sim.Cluster).ReplaceMember)},
	"member remove":  {"WHO...", false, onSome((*sim.Cluster).RemoveMember)},
	"member add":     {"", true, func(ctx context.Context, c *sim.Cluster, _ Step) (string, error) { return c.AddMember(ctx) }},
	"member partition": {"WHO...", true, func(ctx context.Context, c *sim.Cluster, s Step) (string, error) {
		groups, err := c.PartitionMembers(ctx, s.args...)
		return etcd.JoinGroups(groups, " | "), err
	}},
	"member cut": {"WHO WHO", true, func(ctx context.Context, c *sim.Cluster, s Step) (string, error) {
		groups, err := c.CutMembers(ctx, s.args[0], s.args[1])
		return etcd.JoinGroups(groups, " -> "), err
	}},
	"member delay": {"WHO DURATION", true, func(ctx context.Context, c *sim.Cluster, s Step) (string, error) {
		names, err := c.DelayMember(ctx, s.args[0], s.duration)
		return strings.Join(names, ","), err
	}},

	"apiserver kill":   {"NAME", true, onServer((*sim.Cluster).KillAPIServer)},
	"apiserver freeze": {"NAME", true, onServer((*sim.Cluster).FreezeAPIServer)},
	"apiserver resume": {"NAME", false, onServer((*sim.Cluster).ResumeAPIServer)},
	"apiserver start": {"NAME", false, func(ctx context.Context, c *sim.Cluster, s Step) (string, error) {
		return s.who(), c.StartAPIServer(ctx, s.who())
	}},

	"manager kill":   {"WHO", true, onSome((*sim.Cluster).KillManager)},
	"manager start":  {"WHO", false, onSome((*sim.Cluster).StartManager)},
	"manager freeze": {"WHO", true, onSome((*sim.Cluster).FreezeManager)},
	"manager resume": {"WHO", false, onSome((*sim.Cluster).ResumeManager)},
}

func onSome(act func(*sim.Cluster, context.Context, string) ([]string, error)) func(context.Context, *sim.Cluster, Step) (string, error) {
	return func(ctx context.Context, c *sim.Cluster, s Step) (string, error) {
		names, err := act(c, ctx, s.who())
		return strings.Join(names, ","), err
	}
}

func onServer(act func(*sim.Cluster, string) error) func(context.Context, *sim.Cluster, Step) (string, error) {
	return func(_ context.Context, c *sim.Cluster, s Step) (string, error) { return s.who(), act(c, s.who()) }
}

// ReadSchedule returns the steps in a file. Blank lines, and whatever follows a #, do not count.
func ReadSchedule(path string) ([]Step, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxScheduleBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxScheduleBytes {
		return nil, fmt.Errorf("%s: a schedule has at most %d MiB", path, maxScheduleBytes>>20)
	}
	var steps []Step
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) == "" {
			continue
		}
		step, err := parseStep(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil, errors.New(path + ": the schedule has no steps")
	}
	return steps, nil
}

func parseStep(line string) (step Step, err error) {
	words := strings.Fields(line)
	step = Step{action: words[0], args: words[1:]}
	if _, known := actions[step.action]; !known && len(words) > 1 {
		step = Step{action: words[0] + " " + words[1], args: words[2:]}
	}
	if step.action == "member heal" && len(step.args) == 0 {
		step.args = []string{etcd.All} // as on the command line
	}
	action, known := actions[step.action]
	if !known {
		return step, fmt.Errorf("there is no step %.40q; there are %s", step.action, strings.Join(slices.Sorted(maps.Keys(actions)), ", "))
	}
	if want := len(strings.Fields(action.usage)); len(step.args) < want || len(step.args) > want && !strings.HasSuffix(action.usage, "...") {
		return step, fmt.Errorf("want %q", strings.TrimSpace(step.action+" "+action.usage))
	}
	if strings.HasSuffix(action.usage, "DURATION") {
		last := step.args[len(step.args)-1]
		if step.duration, err = time.ParseDuration(last); err != nil || step.duration < 0 {
			return step, fmt.Errorf("the duration is %.40q: want one such as 300ms", last)
		}
	}
	return step, nil
}

package chaos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// dice make up a schedule, a round at a time. They never look at the running cluster, so the same seed and the
// same shape always give the same steps.
type dice struct {
	*rand.Rand
	shape
}

// shape is what a cluster has to break.
type shape struct {
	members, apiServers, managers []string
	election                      time.Duration
	staleServer                   string // frozen in every round, if there is one
}

func newDice(seed uint64, s shape) dice { return dice{rand.New(rand.NewPCG(seed, 0)), s} }

// A blow is a fault, and the step that ends it.
type blow struct{ fault, repair string }

const (
	startAll  = "member start all"
	resumeAll = "member resume all"
	healAll   = "member heal all"
)

// round strikes once or twice, repairs the damage, and waits for writes to work again. Some faults end before
// an election could begin, and others outlast one.
func (d dice) round(maxFaults int) []Step {
	var blows []blow
	if d.staleServer != "" {
		blows = append(blows, blow{"apiserver freeze " + d.staleServer, "apiserver resume " + d.staleServer})
	}
	if first := d.firstBlows(); len(first) > 0 {
		blows = append(blows, pick(d, first))
	}
	if len(d.members) > 1 && d.IntN(3) == 0 && blows[len(blows)-1].fault != "member add" {
		blows = append(blows, pick(d, d.secondBlows()))
	}
	blows = blows[:min(len(blows), maxFaults)]

	var lines []string
	for _, b := range blows {
		lines = append(lines, b.fault, d.sleep(0.2, 2.4/float64(len(blows))))
	}
	// Last struck, first repaired: an API server needs a quorum to start.
	for _, b := range slices.Backward(blows) {
		if b.repair != "" && !slices.Contains(lines, b.repair) {
			lines = append(lines, b.repair)
		}
	}
	return stepsOf(append(lines, awaitStep, d.sleep(0, 0.5)))
}

// stepsOf is for this package's own lines, which its tests show to parse.
func stepsOf(lines []string) []Step {
	steps := make([]Step, len(lines))
	for i, line := range lines {
		steps[i], _ = parseStep(line)
	}
	return steps
}

// firstBlows fall on a cluster that has a leader, so they can name roles.
func (d dice) firstBlows() (blows []blow) {
	if len(d.members) > 0 {
		blows = append(blows,
			blow{"member kill leader", startAll},
			blow{"member kill all", startAll},
			blow{"member pause leader", resumeAll})
	}
	if len(d.members) > 1 {
		followers := func(n int) string { return strings.Repeat(",follower", n) }
		half := len(d.members) / 2
		blows = append(blows,
			blow{"member kill leader", startAll},
			blow{"member kill " + followers(half)[1:], startAll},
			blow{"member kill leader" + followers(half), startAll},
			blow{"member pause follower", resumeAll},
			blow{"member isolate leader", healAll},
			blow{"member isolate follower", healAll},
			blow{"member partition leader" + followers(half-1), healAll},
			blow{"member partition " + strings.Join(d.members, " "), healAll},
			blow{"member cut leader all", healAll},
			blow{"member cut all leader", healAll},
			blow{fmt.Sprint("member delay ", pick(d, []string{"leader", "follower", "all"}), " ", d.elections(0.05, 0.6)), healAll},
			pick(d, []blow{{"member replace leader", ""}, {"member replace follower", ""}, {"member add", "member remove " + d.spare()}}))
	}
	server := pick(d, d.apiServers)
	if d.staleServer == "" {
		blows = append(blows, pick(d, []blow{
			{"apiserver kill " + server, "apiserver start " + server},
			{"apiserver freeze " + server, "apiserver resume " + server},
		}))
	}
	if len(d.managers) > 0 {
		manager := pick(d, d.managers)
		blows = append(blows, pick(d, []blow{{"manager kill " + manager, "manager start all"}, {"manager freeze " + manager, "manager resume all"}}))
	}
	return blows
}

// secondBlows fall while there may be no leader, on whoever is there.
func (d dice) secondBlows() []blow {
	order := d.Perm(len(d.members))
	a, b := d.members[order[0]], d.members[order[1]]
	return []blow{
		{"member kill " + a, startAll},
		{"member pause " + a, resumeAll},
		{"member isolate " + a, healAll},
		{"member cut " + a + " " + b, healAll},
		{"member partition " + a + "," + b, healAll},
		{fmt.Sprint("member delay ", a, " ", d.elections(0.05, 0.6)), healAll},
	}
}

// spare returns the name that the next member to be added gets.
func (s shape) spare() string {
	for number := 1; ; number++ {
		if name := fmt.Sprint("etcd-", number); !slices.Contains(s.members, name) {
			return name
		}
	}
}

func (d dice) elections(least, most float64) time.Duration {
	return time.Duration(float64(d.election) * (least + d.Float64()*(most-least))).Round(time.Millisecond)
}

func (d dice) sleep(least, most float64) string {
	return fmt.Sprint(sleepStep, " ", d.elections(least, most))
}

func pick[T any](d dice, among []T) T { return among[d.IntN(len(among))] }

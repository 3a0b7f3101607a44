package explore

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	crash        = "crash"
	lostReply    = "lost-reply"
	failedWrite  = "failed-write"
	lag          = "lag"
	missedState  = "missed-state"
	stale        = "stale"
	secondLeader = "second-leader"
	noFault      = "none"

	allResources = "all"
)

// Faults names the kinds of fault, from the simplest. A cause is reported by the first that shows it.
var Faults = []string{crash, lostReply, failedWrite, lag, missedState, stale, secondLeader}

// A plan is one fault at one place, in words that mean the same in every run.
type plan struct {
	fault string
	// The fault begins in one step, and ends in another or the same. Step 0 is the controller's start.
	step, through int
	// resource is the one that is written, lags or is stale, as in deployments.apps/status.
	resource string
	// nth counts writes that change something, from the start of the step. For a fault at a write, they are the
	// controller's with this verb and object. A lag begins at its first to the resource. A stale server has seen
	// that many of the workload's. With 0, the fault begins with the step.
	nth          int
	verb, object string
}

// atWrite reports whether the fault strikes one of the controller's writes.
func (p plan) atWrite() bool { return p.verb != "" }

// hides reports whether the controller may never see some state, and so rightly skip the work for it.
func (p plan) hides() bool { return p.fault == missedState || p.through > p.step && p.fault != stale }

// token is the whole plan as one word that needs no quotes, such as crash:1:secrets:1:create:default/tls.
func (p plan) token() string {
	steps := strconv.Itoa(p.step)
	if p.through > p.step {
		steps += "-" + strconv.Itoa(p.through)
	}
	words := []string{p.fault, steps, p.resource, strconv.Itoa(p.nth), p.verb, strings.ReplaceAll(url.QueryEscape(p.object), "%2F", "/")}
	switch {
	case p.fault == noFault:
		return noFault
	case p.resource == "":
		words = words[:2]
	case !p.atWrite():
		words = words[:4]
	}
	return strings.Join(words, ":")
}

func parsePlan(token string, steps int) (plan, error) {
	words := append(strings.Split(token, ":"), make([]string, 6)...)
	p := plan{fault: words[0], resource: words[2], verb: words[4]}
	first, last, _ := strings.Cut(words[1], "-")
	// What does not parse will not print the same.
	p.step, _ = strconv.Atoi(first)
	p.through, _ = strconv.Atoi(cmp.Or(last, first))
	p.nth, _ = strconv.Atoi(words[3])
	p.object, _ = url.QueryUnescape(words[5])
	switch {
	case p.token() != token || !p.wellFormed():
		return p, fmt.Errorf("%q is not a token from a report", token)
	case p.through > steps:
		return p, fmt.Errorf("%s is for step %d, and the workload has %s", token, p.through, count(steps, "step"))
	}
	return p, nil
}

func (p plan) wellFormed() bool {
	if p.through < p.step || p.nth < 0 || p.atWrite() && (p.nth == 0 || !slices.Contains(writeVerbs, p.verb)) {
		return false
	}
	switch p.fault {
	case crash:
		return p.atWrite() || p.resource == "" && p.step > 0
	case lostReply, failedWrite:
		return p.atWrite() && p.through == p.step
	case lag, stale:
		return p.resource != "" && !p.atWrite() && p.step > 0
	case missedState, secondLeader:
		return p.resource == "" && p.step > 0
	}
	return p.fault == noFault
}

// sentence says what the fault is. changed is what the write that it struck would change, if that is known.
func (p plan) sentence(changed []string) string {
	write := fmt.Sprintf("%s%s of %s %s%s", ordinal(p.nth), p.verb, p.resource, p.object, brief(changed))
	switch {
	case p.fault == crash && !p.atWrite():
		return fmt.Sprintf("The controller is down during %s.", p.span())
	case p.fault == crash && p.through > p.step:
		return fmt.Sprintf("%s the controller crashes just after its %s, and is down until step %d has been taken.", p.when(), write, p.through)
	case p.fault == crash:
		return fmt.Sprintf("%s the controller crashes just after its %s, and restarts.", p.when(), write)
	case p.fault == lostReply:
		return fmt.Sprintf("%s the controller's %s is carried out, but answered with a timeout.", p.when(), write)
	case p.fault == failedWrite:
		return fmt.Sprintf("%s the controller's %s times out, and is not carried out.", p.when(), write)
	case p.fault == lag && p.nth > 0:
		return fmt.Sprintf("During %s the controller's watch of %s lags, from its own first write to them.", p.span(), p.resource)
	case p.fault == lag:
		return fmt.Sprintf("During %s the controller's watch of %s lags.", p.span(), p.resource)
	case p.fault == missedState:
		return fmt.Sprintf("The controller's watches are silent during %s and then expire, so it sees only the result.", p.span())
	case p.fault == stale:
		return fmt.Sprintf("After step %d the controller restarts on an API server whose cache%s.", p.through, p.staleness())
	case p.fault == secondLeader:
		return fmt.Sprintf("Before step %d the controller cannot renew its Lease, which runs out and goes to another replica.", p.step)
	}
	return "No fault is needed."
}

func (p plan) when() string {
	if p.step == 0 {
		return "As it starts,"
	}
	return fmt.Sprintf("In step %d", p.step)
}

func (p plan) span() string {
	if p.through == p.step {
		return fmt.Sprint("step ", p.step)
	}
	return fmt.Sprintf("steps %d to %d", p.step, p.through)
}

func (p plan) staleness() (text string) {
	if p.resource != allResources {
		text = " of " + p.resource
	}
	if p.nth == 0 {
		return fmt.Sprintf("%s stopped before step %d", text, p.step)
	}
	return fmt.Sprintf("%s stopped just after the workload's %s write in step %d", text, cmp.Or(strings.TrimSpace(ordinal(p.nth)), "first"), p.step)
}

// ordinal leaves "first" unsaid.
func ordinal(n int) string {
	if words := []string{"", "", "second ", "third "}; n < len(words) {
		return words[n]
	}
	return fmt.Sprintf("number %d ", n)
}

// brief lists a few fields in brackets.
func brief(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	if len(fields) > 2 {
		fields = []string{fields[0], fields[1], "…"}
	}
	return " (" + strings.Join(fields, ", ") + ")"
}

// remedies are what usually mends a controller that a fault breaks.
var remedies = map[string]string{
	crash: "Work out each write from what exists now, so that a pass can resume after any of them. " +
		"Record what you will need later before you destroy it, and give what you create a name that a retry will find.",
	lostReply:   "An error does not mean that nothing was written. Derive names from the owner, and look before you repeat a write.",
	failedWrite: "A timeout does not mean that the write happened. Return the error, and try again until you see the result.",
	lag: "A cache can be behind your own writes. Derive names so that a repeat collides, put preconditions on deletes, " +
		"or read from the API server before you count.",
	missedState: "A watch promises the latest state, not each one. Act on what exists and not on events, " +
		"and clean up by owner references or a finalizer.",
	stale: "A list at resourceVersion=0 can be older than what you saw before a restart. Read from the API server before you " +
		"create or delete, or list consistently, as client-go does from 0.35.",
	secondLeader: "Stop every worker when the Lease is lost. The simplest way is to exit.",
	noFault:      "The invariant does not hold in an ordinary run. Mend the controller, or the invariant.",
}

package apifault

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

// The ways in which a watch can fail.
const (
	Drop   = "drop"
	Expire = "expire"
	Hold   = "hold"
)

var (
	reads  = []string{"get", "list", "watch"}
	writes = []string{"create", "update", "patch", "delete", "deletecollection"}

	resourcePattern = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*(/[a-z]+)?)?$`)
)

// Match selects requests. It is sim.Match, which documents it.
type Match struct{ Verb, Resource, Namespace, Name, User string }

// Selects reports whether a request is one of those described.
func (m Match) Selects(r audit.Request) bool {
	fits := func(want, got string) bool { return want == "" || want == got }
	resource, subresource, _ := strings.Cut(m.Resource, "/")
	plural, group, _ := strings.Cut(resource, ".")
	return fits(m.Verb, r.Verb) && fits(m.Namespace, r.Namespace) && fits(m.Name, r.Name) && fits(m.User, r.User) &&
		(m.Resource == "" || plural == r.Resource && subresource == r.Subresource && fits(group, r.Group))
}

// Check refuses a Match that could select nothing.
func (m Match) Check() error {
	if verbs := slices.Concat(reads, writes); m.Verb != "" && !slices.Contains(verbs, m.Verb) {
		return fmt.Errorf("the verb %q is none of %s", m.Verb, strings.Join(verbs, ", "))
	}
	if !resourcePattern.MatchString(m.Resource) {
		return fmt.Errorf("the resource %q is not a lower-case plural, such as pods, deployments.apps or pods/status", m.Resource)
	}
	return nil
}

// Fault says what goes wrong with which requests. It is sim.Fault, which documents it.
type Fault struct {
	Match
	Times       int
	Delay       time.Duration
	Status      int
	RetryAfter  time.Duration
	AfterCommit bool
	Watch       string
}

func (f Fault) check() error {
	switch {
	case f.Times < 0 || f.Delay < 0 || f.RetryAfter < 0:
		return errors.New("a fault's times, delay and retry-after cannot be negative")
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return fmt.Errorf("a fault's status is from 400 to 599, not %d", f.Status)
	case f.RetryAfter != 0 && f.Status == 0:
		return errors.New("a fault's retry-after needs a status")
	case f.AfterCommit && slices.Contains(reads, f.Verb):
		return fmt.Errorf("a %s commits nothing, so it cannot fail after its commit", f.Verb)
	case f.Watch == "" && f.Status == 0 && f.Delay == 0 && !f.AfterCommit:
		return errors.New("the fault does nothing: give it a status, a delay, a failure after commit, or a watch fault")
	case !slices.Contains([]string{"", Drop, Expire, Hold}, f.Watch):
		return fmt.Errorf("a watch can drop, expire or hold, not %q", f.Watch)
	case f.Watch != "" && (f.Status != 0 || f.Delay != 0 || f.AfterCommit || cmp.Or(f.Verb, "watch") != "watch"):
		return errors.New("a watch fault goes with no other effect, and no other verb")
	}
	return f.Check()
}

// strikes narrows the match to the verbs that the effect can apply to.
func (f Fault) strikes(r audit.Request) bool {
	return f.Selects(r) && (f.Watch == "" || r.Verb == "watch") && (!f.AfterCommit || slices.Contains(writes, r.Verb))
}

// code is the status to fail with. A write of unknown outcome is a 504, unless the fault says otherwise.
func (f Fault) code() int {
	if f.AfterCommit {
		return cmp.Or(f.Status, http.StatusGatewayTimeout)
	}
	return f.Status
}

// String describes the requests, as "verb=create resource=pods".
func (m Match) String() string {
	var terms []string
	for _, term := range [][2]string{{"verb", m.Verb}, {"resource", m.Resource}, {"namespace", m.Namespace}, {"name", m.Name}, {"user", m.User}} {
		if term[1] != "" {
			terms = append(terms, term[0]+"="+term[1])
		}
	}
	return cmp.Or(strings.Join(terms, " "), "every request")
}

// Effect describes what goes wrong, as "delay 1s, commit, answer 504".
func (f Fault) Effect() string {
	var steps []string
	if f.Watch != "" {
		steps = append(steps, f.Watch+" watch")
	}
	if f.Delay != 0 {
		steps = append(steps, "delay "+f.Delay.String())
	}
	if f.AfterCommit {
		steps = append(steps, "commit")
	}
	if f.code() != 0 {
		steps = append(steps, fmt.Sprint("answer ", f.code()))
	}
	return strings.Join(steps, ", ")
}

package trace

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// Line is an entry in words, which are the same in a terminal and on a page.
type Line struct {
	Number int64     `json:"number"`
	Time   time.Time `json:"time"` // when it began
	// Kind is request, event, reconcile, fault or election.
	Kind string `json:"kind"`
	// Who is a request's user, an event's API server, a reconcile's controller or an election's winner.
	Who      string        `json:"who"`
	Text     string        `json:"text"`
	Key      string        `json:"key,omitempty"`      // in etcd, of an event
	Revision int64         `json:"revision,omitempty"` // that it wrote, or tells of
	Cause    int64         `json:"cause,omitempty"`    // the revision that led to it
	Took     time.Duration `json:"tookNanoseconds,omitempty"`
	Failed   bool          `json:"failed,omitempty"`
	Routine  bool          `json:"routine,omitempty"`
	// Repair is true of a line of the kind fault that ends one.
	Repair bool `json:"repair,omitempty"`
	// Depth is how far along a chain it is.
	Depth int `json:"depth,omitempty"`
}

func (e *entry) line() Line {
	l := Line{
		Number: e.number, Time: e.start, Kind: e.kind, Who: terminal.Line(e.who), Revision: e.revision, Cause: e.cause,
		Took: e.took, Routine: e.routine, Failed: e.failure != "" || e.kind == request && (e.code >= 400 || e.code == 0),
	}
	if e.kind == event {
		l.Key = e.object
	}
	l.Text, l.Repair = terminal.Line(e.text()), e.repairs()
	return l
}

func (e *entry) text() (text string) {
	switch e.kind {
	case request:
		text = fmt.Sprint(shortUser(e.who), " ", e.verb, " ", e.object, e.outcome())
	case event:
		text = fmt.Sprint(e.who, " sees ", e.verb, " ", e.object)
	case reconcile:
		text = strings.TrimSpace(fmt.Sprint(e.who, " reconciles ", e.object))
	case fault:
		text = e.verb + " " + e.object
	case election:
		if text = fmt.Sprint(e.who, " takes the Lease ", e.object); e.object == "etcd" {
			text = fmt.Sprint(e.who, " leads etcd in term ", e.term)
		}
	}
	if e.failure != "" {
		text += ": " + e.failure
	}
	return text
}

func (e *entry) outcome() string {
	switch {
	case e.code == 0:
		return ": no answer"
	case e.code >= 400:
		return fmt.Sprint(": ", e.code, " ", http.StatusText(int(e.code)))
	case e.revision == 0 && !e.reads() && e.verb != "deletecollection":
		return ": nothing stored"
	}
	return ""
}

// shortUser leaves out the part that all of the built-in controllers share.
func shortUser(user string) string {
	return strings.TrimPrefix(user, "system:serviceaccount:kube-system:")
}

// String is the line for a terminal.
func (l Line) String() string {
	const deepest = 30
	var revision, took string
	if l.Revision != 0 {
		revision = fmt.Sprint("rev ", l.Revision)
	}
	if l.Took > 0 {
		took = fmt.Sprintf(" (%.1f ms)", l.Took.Seconds()*1000)
	}
	return fmt.Sprintf("%s  %-9s  %-9s  %s%s%s",
		l.Time.Local().Format("15:04:05.000"), l.Kind, revision, strings.Repeat("  ", min(l.Depth, deepest)), l.Text, took)
}

// sortByStart puts a cause before its effects. A request or a reconcile is narrated only when it is over.
func sortByStart(entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(a.start.Compare(b.start), cmp.Compare(a.number, b.number)) })
}

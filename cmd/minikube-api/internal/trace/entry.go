package trace

import (
	"log/slog"
	"strings"
	"time"
)

// The kinds of entry, which are the messages that the parts log.
const (
	request   = "request"
	event     = "event"
	reconcile = "reconcile"
	fault     = "fault"
	election  = "election"
)

// An entry is one thing that happened.
type entry struct {
	number int64 // in the order of arrival, from 1
	kind   string
	start  time.Time
	took   time.Duration

	who     string // a user, an API server, a controller, or an election's winner
	verb    string
	object  string
	failure string
	code    int64
	term    int64

	revision  int64 // that it wrote, or tells of
	cause     int64 // the revision that woke its reconcile
	reconcile int64 // that it is, or that made it

	routine bool
}

// maxText bounds what an entry keeps of a client's text, so that the history is bounded in bytes too.
const maxText = 400

func clip(text string) string {
	if len(text) > maxText {
		return strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}

// A reading gathers the attributes of a record.
type reading struct {
	entry
	group, resource, subresource, namespace, name string
}

func (r *reading) take(a slog.Attr) bool {
	switch a.Value.Kind() {
	case slog.KindDuration:
		r.took = a.Value.Duration()
	case slog.KindInt64:
		r.takeNumber(a.Key, a.Value.Int64())
	case slog.KindUint64:
		r.takeNumber(a.Key, int64(a.Value.Uint64()))
	default:
		r.takeText(a.Key, clip(a.Value.String()))
	}
	return true
}

func (r *reading) takeNumber(key string, number int64) {
	switch key {
	case "code":
		r.code = number
	case "term":
		r.term = number
	case "revision":
		r.revision = number
	case "cause":
		r.cause = number
	case "reconcile":
		r.reconcile = number
	}
}

func (r *reading) takeText(key, text string) {
	switch key {
	case "server", "user", "controller", "holder": // A request names its server first, and then its user.
		r.who = text
	case "verb", "type", "action":
		r.verb = text
	case "key", "target", "lease":
		r.object = text
	case "error":
		r.failure = text
	case "group":
		r.group = text
	case "resource":
		r.resource = text
	case "subresource":
		r.subresource = text
	case "namespace":
		r.namespace = text
	case "name":
		r.name = text
	}
}

// path spells what a request was about, as in "pods/status default/web". It is a copy, where the parts are
// slices of a URL of any length.
func (r *reading) path() string {
	var beforePart, beforeName, afterNamespace, namespace string
	if r.subresource != "" {
		beforePart = "/"
	}
	if r.namespace != "" && r.resource != "namespaces" {
		namespace, afterNamespace = r.namespace, "/"
	}
	if namespace != "" || r.name != "" {
		beforeName = " "
	}
	if beforePart == "" && beforeName == "" {
		return strings.Clone(r.resource)
	}
	return r.resource + beforePart + r.subresource + beforeName + namespace + afterNamespace + r.name
}

func (e *entry) reads() bool { return e.verb == "get" || e.verb == "list" || e.verb == "watch" }

func (e *entry) isTurn() bool { return e.kind == fault || e.kind == election }

func (e *entry) repairs() bool {
	verb := e.verb[strings.LastIndex(e.verb, " ")+1:]
	return e.kind == fault && (verb == "start" || verb == "resume" || verb == "heal" || verb == "remove" && strings.HasPrefix(e.object, "fault "))
}

// broke reports whether the server failed a request, as opposed to refusing it. Code 0 is no answer at all.
func (e *entry) broke() bool { return e.code >= 500 || e.code == 429 || e.code == 0 }

// renews reports whether this is part of the beat of Leases, which goes on whatever else happens.
func (r *reading) renews() bool {
	if r.kind == event {
		return r.verb == "MODIFIED" && strings.HasPrefix(r.object, "/registry/leases/")
	}
	return r.group == "coordination.k8s.io" && r.resource == "leases" && (r.verb == "get" || r.verb == "update" || r.verb == "patch")
}

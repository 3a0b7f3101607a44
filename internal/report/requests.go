package report

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/audit"
	"github.com/minikubeapi/minikube-api/internal/quiet"
)

// refusals puts those first that no retry will mend.
func refusals(log *audit.Log) (writes, reads []string) {
	var lasting, passing, ofReads []line
	for _, r := range log.Refusals() {
		race := r.Code == http.StatusConflict || r.Code == http.StatusNotFound
		l := line{text: describe(r) + " " + r.Message, name: r.Name}
		switch {
		case race && quiet.BuiltIn(r.User) && !r.Faulted:
		case isRead(r):
			ofReads = append(ofReads, l)
		case race || r.Faulted || r.Code >= http.StatusInternalServerError && quiet.BuiltIn(r.User) && quiet.Routine(r):
			passing = append(passing, l)
		default:
			lasting = append(lasting, l)
		}
	}
	return slices.Concat(fold(lasting), fold(passing)), fold(ofReads)
}

func recentRequests(log *audit.Log) []string {
	var lines []line
	for _, r := range log.Requests(func(r audit.Request) bool { return !quiet.BuiltIn(r.User) || r.Faulted }) {
		lines = append(lines, line{text: describe(r), name: r.Name})
	}
	return fold(lines)
}

func isRead(r audit.Request) bool { return r.Verb == "get" || r.Verb == "list" || r.Verb == "watch" }

func describe(r audit.Request) string {
	text := fmt.Sprintf("%s %s %s %s", r.User, r.Verb, path.Join(r.Resource, r.Subresource), path.Join(r.Namespace, r.Name))
	if text = fmt.Sprint(strings.TrimSpace(text), ": ", r.Code); r.Faulted {
		text += " (fault)"
	}
	return text
}

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

type request struct {
	method, path string
	body         any    // sent as JSON, unless it is nil
	contentType  string // if not application/json
	accept       string
}

// A reply is what a server sent back.
type reply struct {
	code     int
	body     []byte
	warnings []string
}

// send makes one request. When Kubernetes panics it resets the stream, which counts here as a 500.
func (s *side) send(ctx context.Context, r request) (reply, error) {
	var body []byte
	if r.body != nil {
		body = []byte(compact(r.body))
	}
	req, err := http.NewRequestWithContext(ctx, r.method, strings.TrimSuffix(s.config.Host, "/")+r.path, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	req.Header.Set("Accept", cmp.Or(r.accept, "application/json"))
	response, err := s.client.Do(req)
	if err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR") {
		return reply{code: http.StatusInternalServerError}, nil
	} else if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	got := reply{code: response.StatusCode}
	warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"])
	for _, warning := range warnings {
		got.warnings = append(got.warnings, warning.Text)
	}
	got.body, err = io.ReadAll(response.Body)
	return got, err
}

func (r reply) ok() bool { return r.code < http.StatusMultipleChoices }

// object returns the body, or nil if that is not a JSON object.
func (r reply) object() (obj object) {
	_ = json.Unmarshal(r.body, &obj)
	return obj
}

// An answer is a reply without what may rightly differ between two servers. Its lists are sorted.
type answer struct {
	Code   int    `json:"code"`
	Reason string `json:"reason,omitempty"`
	// Fields are those that a refusal blames, as spec.replicas:Invalid.
	Fields []string `json:"fields,omitempty"`
	// Warnings are the fields that warnings are about. The wording is each server's own.
	Warnings []string `json:"warnings,omitempty"`
	// Stored is how the object differs from the one that was sent, as spec/replicas=1 or -spec/paused.
	Stored []string `json:"stored,omitempty"`
	// Message is for people, and is not compared.
	Message string `json:"message,omitempty"`
}

// answer normalises a reply. With nothing for sent, Stored lists the whole object.
func (r reply) answer(sent object) answer {
	a := answer{Code: r.code, Message: strings.Join(r.warnings, "; ")}
	for _, warning := range r.warnings {
		a.Warnings = append(a.Warnings, cmp.Or(strings.TrimSuffix(warningSubject.FindString(warning), ":"), "(the request)"))
	}
	if r.ok() {
		a.Stored = changes(sent, r.object())
	} else {
		var status metav1.Status
		_ = json.Unmarshal(r.body, &status) // A body that is no Status has no reason, which is then the difference.
		a.Reason, a.Message = string(status.Reason), status.Message
		for _, cause := range cmp.Or(status.Details, &metav1.StatusDetails{}).Causes {
			a.Fields = append(a.Fields, cause.Field+":"+strings.TrimPrefix(string(cause.Type), "FieldValue"))
		}
	}
	a.Fields, a.Warnings, a.Message = sortedSet(a.Fields), sortedSet(a.Warnings), shorten(a.Message, 500)
	return a
}

func (a answer) String() string {
	return strings.TrimSpace(fmt.Sprint(a.Code, " ", shorten(strings.Join(a.Fields, " "), 300), " ", a.Message))
}

var (
	warningSubject = regexp.MustCompile(`^[a-z]\S*:`)
	// unordered are the lists whose order Kubernetes leaves to chance.
	unordered = regexp.MustCompile(`^(status/(?:resource|nonResource)Rules)/\d+(/\w+)/\d+`)
	// drawn are the values that a server picks at random, or that tell of its own keys and address.
	drawn = regexp.MustCompile(`^(spec/(clusterIP|clusterIPs/0|ports/\d+/nodePort|healthCheckNodePort)="?[1-9]|status/token=|.*credential-id/0=)`)
	// prose is what each server words for itself.
	prose = regexp.MustCompile(`^status/(conditions/\d+/message|reason|error|evaluationError)$`)
	uid   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// changes returns the values that a server set, changed or dropped.
func changes(sent, got object) (found []string) {
	before, after := leaves(withoutBookkeeping(sent)), leaves(withoutBookkeeping(got))
	for path, value := range after {
		if value == before[path] && !unordered.MatchString(path) {
			continue
		}
		if drawn.MatchString(path+"="+value) || recent(value) || before[path] == "" && prose.MatchString(path) {
			value = "*"
		}
		if name := after["metadata/name"]; after["metadata/generateName"] != "" && name != before["metadata/name"] && value == name {
			value = "*"
		}
		found = append(found, unordered.ReplaceAllString(path, "$1$2")+"="+uid.ReplaceAllString(value, "*"))
	}
	for path := range before {
		if _, kept := after[path]; !kept && !unordered.MatchString(path) {
			found = append(found, "-"+path)
		}
	}
	return sortedSet(found)
}

func withoutBookkeeping(obj object) object {
	metadata, ok := obj["metadata"].(object)
	if !ok {
		return obj
	}
	obj, metadata = maps.Clone(obj), maps.Clone(metadata)
	for _, name := range []string{"uid", "resourceVersion", "managedFields"} {
		delete(metadata, name)
	}
	obj["metadata"] = metadata
	return obj
}

// recent reports whether a JSON value is a time that was counted from the present. Generated times are long past.
func recent(value string) bool {
	at, err := time.Parse(`"`+time.RFC3339+`"`, value)
	return err == nil && time.Since(at) < 24*time.Hour
}

func sortedSet(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

var repetition = regexp.MustCompile(`a{20,}`)

func shorten(text string, limit int) string {
	text = repetition.ReplaceAllStringFunc(text, func(run string) string { return fmt.Sprintf("a{%d}", len(run)) })
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

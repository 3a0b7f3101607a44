package main

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
)

// These stand, in a step, for what differs between the two servers, or from one playing to the next.
const (
	objectName     = "NAME"
	currentUID     = "CURRENT-UID"
	currentVersion = "CURRENT-VERSION"
	firstVersion   = "FIRST-VERSION"
)

// A player plays sequences on one server, one at a time, each on an object of a new name.
type player struct {
	*side
	played   int
	prepared map[string]bool // by collection

	name, uid, first, current string // of the object, as last seen
}

// play returns the answer to each step, and then what each of the watchers saw.
func (p *player) play(ctx context.Context, s *sequence) (answers []answer, err error) {
	if err := p.prepare(ctx, s); err != nil {
		return nil, err
	}
	p.played++
	p.name, p.uid, p.first, p.current = fmt.Sprintf("s%06d", p.played), "none", "1", "1"
	from, err := p.touchMarker(ctx, s, "before")
	if err != nil {
		return nil, err
	}
	for _, step := range s.Steps {
		a, err := p.take(ctx, step)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", step, err)
		}
		answers = append(answers, a)
	}
	until, err := p.touchMarker(ctx, s, "after")
	for _, selector := range watchers {
		if err != nil {
			break
		}
		var seen answer
		seen, err = p.watch(ctx, s.Collection+"?watch=true&resourceVersion="+from+"&labelSelector="+selector, until)
		answers = append(answers, seen)
	}
	return answers, err
}

// The marker is an object that every watcher sees. A change to it tells where a sequence's events begin and end.
const marker = "marker"

func (p *player) prepare(ctx context.Context, s *sequence) error {
	if p.prepared[s.Collection] {
		return nil
	}
	p.prepared[s.Collection] = true
	if s.Definition != nil { // It exists already if the kind has been played in another version.
		if _, err := p.send(ctx, request{method: http.MethodPost, path: definitionsPath, body: s.Definition}); err != nil {
			return err
		}
	}
	err := poll(ctx, func() (bool, error) { // until Kubernetes has a cache for the kind
		got, err := p.send(ctx, request{method: http.MethodGet, path: s.Collection + "?resourceVersion=0"})
		return got.ok(), err
	})
	if err == nil {
		body := edited(s.Object, edit{"metadata/name": marker, "metadata/labels/watched": "yes"})
		_, err = p.send(ctx, request{method: http.MethodPost, path: s.Collection, body: body})
	}
	return err
}

func (p *player) touchMarker(ctx context.Context, s *sequence, when string) (resourceVersion string, err error) {
	obj, err := p.must(ctx, request{
		method: http.MethodPatch, path: s.Collection + "/" + marker,
		contentType: "application/merge-patch+json", body: nested(edit{"metadata/labels/when": when}),
	})
	return metadataOf(obj, "resourceVersion"), err
}

func metadataOf(obj object, name string) string {
	value, _ := valueAt(obj, "metadata/"+name).(string)
	return value
}

func (p *player) take(ctx context.Context, s step) (answer, error) {
	fill := strings.NewReplacer(objectName, p.name, currentUID, p.uid, currentVersion, p.current, firstVersion, p.first).Replace
	r := request{method: s.Method, path: fill(s.Path), contentType: string(s.Type), body: s.Body}
	if strings.HasPrefix(s.Verb, "update") {
		read, err := p.send(ctx, request{method: http.MethodGet, path: r.path})
		if err != nil {
			return answer{}, err
		}
		if read.ok() {
			r.body = read.object()
		}
		r.body = edited(r.body.(object), s.Edit)
	}
	if r.body != nil {
		r.body = stdjson.RawMessage(fill(compact(r.body)))
	}
	got, err := p.send(ctx, r)
	got.body = p.anonymous(got.body)
	a := got.answer(nil)
	if !got.ok() {
		return a, err
	}
	obj := got.object()
	if items, isList := obj["items"].([]any); isList {
		obj, _ = valueAt(items, "0").(object)
	}
	a.Stored = describe(obj)
	// A write that changes nothing keeps its resourceVersion.
	if version := metadataOf(obj, "resourceVersion"); version != "" {
		a.Stored = sortedSet(append(a.Stored, map[bool]string{true: "same version", false: "new version"}[version == p.current]))
		if p.current = version; p.first == "1" {
			p.first = version
		}
	}
	p.uid = cmp.Or(metadataOf(obj, "uid"), p.uid)
	return a, err
}

func (p *player) anonymous(body []byte) []byte {
	return bytes.ReplaceAll(body, []byte(p.name), []byte(objectName))
}

// describe lists an object's values, and who owns which. The order of owners depends on the clock, and is left out.
func describe(obj object) []string {
	if finalizers, _ := valueAt(obj, "metadata/finalizers").([]any); obj["kind"] == "Namespace" { // A delete shuffles them.
		slices.SortFunc(finalizers, func(a, b any) int { return cmp.Compare(compact(a), compact(b)) })
	}
	lines := changes(nil, obj)
	owners, _ := valueAt(obj, "metadata/managedFields").([]any)
	for _, entry := range owners {
		owner, _ := entry.(object)
		fields, _ := owner["fieldsV1"].(object)
		for path := range leaves(fields) {
			lines = append(lines, fmt.Sprintf("owner of %s=%v %v %v %v", path, owner["manager"], owner["operation"], owner["apiVersion"], cmp.Or(owner["subresource"], "")))
		}
	}
	return sortedSet(lines)
}

// watch returns the events about the object, each as its type and what changed, up to the marker's resourceVersion.
func (p *player) watch(ctx context.Context, path, until string) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(p.config.Host, "/")+path, nil)
	if err != nil {
		return answer{}, err
	}
	response, err := p.client.Do(r)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	seen, events := answer{Code: response.StatusCode}, stdjson.NewDecoder(response.Body)
	var before []string
	for n := 1; ; {
		eventType, obj, err := p.nextEvent(events)
		switch {
		case err != nil:
			return seen, fmt.Errorf("GET %s: %w", path, err)
		case metadataOf(obj, "resourceVersion") == until:
			seen.Stored = sortedSet(seen.Stored)
			return seen, nil
		case metadataOf(obj, "name") != objectName:
			continue
		}
		after := describe(obj)
		seen.Stored = append(seen.Stored, fmt.Sprintf("[%02d] %s", n, eventType))
		seen.Stored = append(seen.Stored, missing(after, before, fmt.Sprintf("[%02d] gains ", n))...)
		seen.Stored = append(seen.Stored, missing(before, after, fmt.Sprintf("[%02d] loses ", n))...)
		before, n = after, n+1
	}
}

func (p *player) nextEvent(events *stdjson.Decoder) (eventType string, obj object, err error) {
	var line stdjson.RawMessage
	var event struct {
		Type   string `json:"type"`
		Object object `json:"object"`
	}
	if err = events.Decode(&line); err == nil {
		err = json.Unmarshal(p.anonymous(line), &event)
	}
	if err == nil && event.Object == nil || event.Type == "ERROR" {
		err = fmt.Errorf("%w: %s", io.ErrUnexpectedEOF, line)
	}
	return event.Type, event.Object, err
}

// missing returns, with a prefix, the lines that a sorted list lacks.
func missing(lines, from []string, prefix string) (found []string) {
	for _, line := range lines {
		if _, has := slices.BinarySearch(from, line); !has {
			found = append(found, prefix+line)
		}
	}
	return found
}

package kinds

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// Events are served by two groups, under different field names, from one stored copy.
var eventVersions = []version{
	versionOf[*corev1.Event](corev1.SchemeGroupVersion, nil),
	versionOf[*eventsv1.Event](eventsv1.SchemeGroupVersion, nil),
}

var (
	eventColumns = []string{"Last Seen", "Type", "Reason", "Object", "Subobject", "Source", "Message", "First Seen", "Count", "Name"}
	eventWide    = []string{"Subobject", "Source", "First Seen", "Count", "Name"}
)

func eventKind() *Kind {
	return Definition[*corev1.Event]{
		Version: corev1.SchemeGroupVersion, Resource: "events", ShortNames: []string{"ev"}, versions: eventVersions,
		CreateOnUpdate: true, PlainFinalizers: true, Deletion: Deletion{NoDependents: true},
		Name:     anyPathSegment,
		Validate: func(at place, e *corev1.Event) { validateEvent(at, e, "reportingComponent") },
		Fields: func(e *corev1.Event) fields.Set {
			set := eventFields(e, "involvedObject.", "reportingComponent")
			set["source"] = cmp.Or(e.Source.Component, e.ReportingController)
			return set
		},
		Columns: eventColumns, Wide: eventWide, Cells: eventCells,
	}.Kind()
}

func newEventKind() *Kind {
	return Definition[*eventsv1.Event]{
		Version: eventsv1.SchemeGroupVersion, Resource: "events", ShortNames: []string{"ev"}, versions: eventVersions,
		CreateOnUpdate: true, namedOnce: true, Deletion: Deletion{NoDependents: true},
		Validate:       func(at place, e *eventsv1.Event) { validateEvent(at, eventToCore(e), "reportingController") },
		ValidateCreate: validateNewEvent,
		ValidateUpdate: validateNewEventUpdate,
		Fields: func(e *eventsv1.Event) fields.Set {
			return eventFields(eventToCore(e), "regarding.", "reportingController")
		},
		Columns: eventColumns, Wide: eventWide,
		Cells: func(e *eventsv1.Event) []any { return eventCells(eventToCore(e)) },
	}.Kind()
}

// validateEvent asks more of an Event that has an eventTime, which marks the newer way to record one.
func validateEvent(at place, e *corev1.Event, reporter string) {
	about := e.InvolvedObject.Namespace
	elsewhere := about != "" && about != e.Namespace
	homeless := about == "" && e.Namespace != metav1.NamespaceDefault
	if e.EventTime != (metav1.MicroTime{}) { // The year 1, written out, counts as a time.
		elsewhere, homeless = false, homeless && e.Namespace != metav1.NamespaceSystem
		at.child(reporter).needs(e.ReportingController)
		at.child(reporter).is(e.ReportingController, labelKey)
		at.child("reportingInstance").needs(e.ReportingInstance, atMost(128))
		at.child("action").needs(e.Action, atMost(128))
		at.child("reason").needs(e.Reason, atMost(128))
		at.child("message").problems("", atMost(1024)(e.Message))
	}
	if elsewhere || homeless {
		at.child("involvedObject", "namespace").invalid(about, "does not match event.namespace")
	}
}

func validateNewEvent(at place, e *eventsv1.Event) {
	validateEventSeries(at.child("series"), e.Series)
	if e.EventTime == (metav1.MicroTime{}) {
		at.child("eventTime").required("")
	}
	if e.Type != corev1.EventTypeNormal && e.Type != corev1.EventTypeWarning {
		at.child("type").invalid(e.Type, "must be Normal or Warning")
	}
	unset := func(name string, isUnset bool) {
		if !isUnset {
			at.child(name).invalid("", "needs to be unset")
		}
	}
	unset("firstTimestamp", e.DeprecatedFirstTimestamp == metav1.Time{})
	unset("lastTimestamp", e.DeprecatedLastTimestamp == metav1.Time{})
	unset("count", e.DeprecatedCount == 0)
	unset("source", e.DeprecatedSource == corev1.EventSource{})
}

// validateNewEventUpdate lets only the series change: what happened is history, but it may happen again.
func validateNewEventUpdate(at place, updated, previous *eventsv1.Event) {
	e, old := eventToCore(updated), eventToCore(previous)
	if !same(e.Series, old.Series) {
		validateEventSeries(at.child("series"), updated.Series)
	}
	at.child("involvedObject").immutable(e.InvolvedObject, old.InvolvedObject)
	at.child("reason").immutable(e.Reason, old.Reason)
	at.child("message").immutable(e.Message, old.Message)
	at.child("source").immutable(e.Source, old.Source)
	at.child("firstTimestamp").immutable(e.FirstTimestamp, old.FirstTimestamp)
	at.child("lastTimestamp").immutable(e.LastTimestamp, old.LastTimestamp)
	at.child("count").immutable(e.Count, old.Count)
	at.child("type").immutable(e.Type, old.Type)
	at.child("eventTime").immutable(e.EventTime.UnixMicro(), old.EventTime.UnixMicro())
	at.child("action").immutable(e.Action, old.Action)
	at.child("related").immutable(e.Related, old.Related)
	at.child("reportingController").immutable(e.ReportingController, old.ReportingController)
	at.child("reportingInstance").immutable(e.ReportingInstance, old.ReportingInstance)
}

func validateEventSeries(at place, series *eventsv1.EventSeries) {
	if series == nil {
		return
	}
	atLeast(at.child("count"), &series.Count, 2)
	if series.LastObservedTime == (metav1.MicroTime{}) {
		at.child("lastObservedTime").required("")
	}
}

func eventFields(e *corev1.Event, about, reporter string) fields.Set {
	ref := e.InvolvedObject
	return fields.Set{
		about + "kind": ref.Kind, about + "namespace": ref.Namespace, about + "name": ref.Name, about + "uid": string(ref.UID),
		about + "apiVersion": ref.APIVersion, about + "resourceVersion": ref.ResourceVersion, about + "fieldPath": ref.FieldPath,
		"reason": e.Reason, "type": e.Type, reporter: e.ReportingController,
	}
}

func eventCells(e *corev1.Event) []any {
	first := cmp.Or(e.FirstTimestamp.Time, e.EventTime.Time)
	last, times := cmp.Or(e.LastTimestamp.Time, first), cmp.Or(e.Count, 1)
	if e.Series != nil {
		last, times = e.Series.LastObservedTime.Time, e.Series.Count
	}
	object := strings.ToLower(e.InvolvedObject.Kind)
	if e.InvolvedObject.Name != "" {
		object += "/" + e.InvolvedObject.Name
	}
	source := cmp.Or(e.Source.Component, e.ReportingController)
	if instance := cmp.Or(e.Source.Host, e.ReportingInstance); instance != "" {
		source += ", " + instance
	}
	return []any{
		since(last), e.Type, e.Reason, object, e.InvolvedObject.FieldPath, source,
		strings.TrimSpace(e.Message), since(first), times, e.Name,
	}
}

func eventFromCore(e *corev1.Event) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Type: e.Type, Action: e.Action, Reason: e.Reason, Note: e.Message, Regarding: e.InvolvedObject, Related: e.Related,
		DeprecatedSource: e.Source, DeprecatedCount: e.Count,
		DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
	}
}

func eventToCore(e *eventsv1.Event) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: e.ObjectMeta, EventTime: e.EventTime, Series: (*corev1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Type: e.Type, Action: e.Action, Reason: e.Reason, Message: e.Note, InvolvedObject: e.Regarding, Related: e.Related,
		Source: e.DeprecatedSource, Count: e.DeprecatedCount,
		FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp,
	}
}

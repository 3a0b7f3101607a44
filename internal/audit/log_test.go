package audit

import (
	"net/http"
	"strconv"
	"testing"
)

func TestTheLogKeepsTheLatestInOrder(t *testing.T) {
	var log Log
	for i := range logLength + 5 {
		log.add(Request{Name: strconv.Itoa(i)})
	}
	kept := log.Requests(func(Request) bool { return true })
	if len(kept) != logLength {
		t.Fatalf("the log has %d requests, want %d", len(kept), logLength)
	}
	for i, r := range kept {
		if r.Name != strconv.Itoa(i+5) {
			t.Fatalf("request %d of the log is number %s", i, r.Name)
		}
	}
}

func TestPollingPushesNoRefusalOut(t *testing.T) {
	var log Log
	invalid := Request{Verb: "update", Code: http.StatusUnprocessableEntity}
	log.add(invalid)
	for range logLength {
		log.add(Request{Verb: "get", Code: http.StatusNotFound})
	}
	if kept := log.Refusals(); len(kept) != 1 || kept[0] != invalid {
		t.Errorf("the log has %d refusals, want only the update", len(kept))
	}
}

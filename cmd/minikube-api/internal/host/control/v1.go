package control

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Version names the interface that other programs may rely on.
const Version = "v1"

// Versioned are the actions of that interface, which docs/control.md describes. The list may only grow.
var Versioned = []string{
	"apply", "load", "webhooks/load", "operator", "user", "settle", "problems", "report",
	"fault/add", "fault/list", "fault/remove", "requests",
	"rule/add", "rule/list", "rule/clear", "node/list", "node/stop", "node/start", "container/crash", "request",
	"manager/list", "manager/kill", "manager/start", "manager/freeze", "manager/resume",
	"apiserver/list", "apiserver/kill", "apiserver/start", "apiserver/freeze", "apiserver/resume",
	"member/list", "member/kill", "member/start", "member/pause", "member/resume", "member/isolate", "member/heal",
	"member/add", "member/remove", "member/replace", "member/partition", "member/cut", "member/delay",
	"clock", "clock/advance", "etcd/endpoints", "snapshot/save", "checkpoint/save",
}

// decodeStrictly reads an argument that a person wrote. A misspelled field would make a fault match every request,
// and a bare 2 would be a delay of two nanoseconds, so both are refused.
func decodeStrictly(data []byte, into any) error {
	var value any
	err := json.Unmarshal(data, &value)
	if err == nil {
		value, err = parseDurations(value, reflect.TypeOf(into).Elem())
	}
	if err != nil {
		return err
	}
	data, _ = json.Marshal(value) // It has just been decoded.
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// parseDurations replaces text such as "2s" wherever the type has a time.Duration.
func parseDurations(value any, t reflect.Type) (_ any, err error) {
	if t == reflect.TypeFor[time.Duration]() {
		text, ok := value.(string)
		if !ok {
			return nil, fmt.Errorf(`a duration is text, such as "2s", not %v`, value)
		}
		return time.ParseDuration(text)
	}
	object, _ := value.(map[string]any)
	if t.Kind() != reflect.Struct {
		return value, nil
	}
	fields := reflect.VisibleFields(t)
	for key := range object {
		if i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return strings.EqualFold(f.Name, key) }); i >= 0 {
			if object[key], err = parseDurations(object[key], fields[i].Type); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return value, nil
}

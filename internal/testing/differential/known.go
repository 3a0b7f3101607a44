package main

import "regexp"

// knownCauses are the differences that are meant, or at least admitted. A pattern is matched against the topic and
// the cause, as in "Service create: 422, not 201 adds spec.ports.nodePort:Invalid". The name is a phrase of
// docs/differences.md.
var knownCauses = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"A 4xx in some cases where Kubernetes answers 500", regexp.MustCompile(`: 4\d\d, not 500`)},
}

func knownAs(topic string, d difference) string {
	for _, known := range knownCauses {
		if known.pattern.MatchString(topic + ": " + d.cause) {
			return known.name
		}
	}
	return ""
}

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
	{"A table of a ResourceClaim's status", regexp.MustCompile(`^ResourceClaim status: 200, not 406$`)},
	{"A dry run of a delete that takes off the last finalizer", regexp.MustCompile(` delete: stored: lacks apiVersion$`)},
	{"A Service that is created through its status", regexp.MustCompile(`^Service \w+ status: stored: adds spec/clusterIP$`)},
	{"A request with several faults", regexp.MustCompile(`: blamed: `)},
	{"Warnings", regexp.MustCompile(`: warned: `)},
	{"A share of a device", regexp.MustCompile(`^ResourceClaim status: stored: \w+ -?status/devices`)},
	{"A token with spaces around it", regexp.MustCompile(`^TokenReview create: stored: `)},
	{"More than a type in the anyOf of an int-or-string", regexp.MustCompile(`^CustomResourceDefinition \w+: 422, not 20\d adds \S+anyOf\.type:Forbidden$`)},
	{"Metadata that is the server's", regexp.MustCompile(`^(FlowSchema|PriorityLevelConfiguration) status: .*metadata[./]|^Service \w+: stored: lacks metadata/deletionGracePeriodSeconds$`)},
	{"A Scale with no replicas", regexp.MustCompile(`^(Widget|Gadget) apply scale: 500, not 200$`)},
	{"A delete that takes off a finalizer of the garbage collector", regexp.MustCompile(`^(Service delete: stored: lacks metadata/finalizers|Event delete: 200, not 409)$`)},
	{"The first write that changes nothing", regexp.MustCompile(`^(ConfigMap|Job|PersistentVolumeClaim|Widget|Gadget|Blob) .*: stored: lacks new version$`)},
}

func knownAs(topic string, d difference) string {
	for _, known := range knownCauses {
		if known.pattern.MatchString(topic + ": " + d.cause) {
			return known.name
		}
	}
	return ""
}

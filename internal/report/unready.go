package report

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// By convention these conditions are good when they are true, and those bad.
var (
	goodConditions = []string{"Ready", "Available", "PodScheduled", "Reconciled", "Synced", "Healthy", "Succeeded"}
	badConditions  = []string{"Failed", "Degraded", "Stalled", "Error", "ReplicaFailure", "NamespaceFinalizersRemaining"}
)

// whyUnready reads an object by Kubernetes' conventions, since nothing else is known of a custom kind.
func whyUnready(c collection, object *unstructured.Unstructured) (reasons []string) {
	say := func(format string, values ...any) { reasons = append(reasons, fmt.Sprintf(format, values...)) }
	status, _ := object.Object["status"].(map[string]any)
	if finalizers := object.GetFinalizers(); object.GetDeletionTimestamp() != nil && len(finalizers) > 0 {
		say("its deletion waits for the finalizer %s", strings.Join(finalizers, ", "))
	}
	if c.hasStatus && len(status) == 0 {
		say("nothing has written its status")
	}
	if observed, ok := status["observedGeneration"].(int64); ok && observed < object.GetGeneration() {
		say("its status is of generation %d, and its spec of %d", observed, object.GetGeneration())
	}
	switch phase := status["phase"]; phase {
	case "Succeeded":
		return reasons
	case "Pending", "Failed", "Error", "Lost":
		say("%s", join(phase, status["reason"], status["message"]))
	}
	if ready, wanted := replicas(c.kind, object); ready < wanted {
		say("%d of %d ready", ready, wanted)
	}
	for _, container := range slices.Concat(entries(status["initContainerStatuses"]), entries(status["containerStatuses"])) {
		field, _, _ := unstructured.NestedFieldNoCopy(container, "state", "waiting")
		if waiting, ok := field.(map[string]any); ok {
			say("container %v waits: %s", container["name"], join(waiting["reason"], waiting["message"]))
		}
	}
	for _, condition := range entries(status["conditions"]) {
		name, _ := condition["type"].(string)
		if holds := condition["status"] == "True"; holds && slices.Contains(badConditions, name) || !holds && slices.Contains(goodConditions, name) {
			say("%s=%s", name, join(condition["status"], condition["reason"], condition["message"]))
		}
	}
	return reasons
}

func replicas(kind string, object *unstructured.Unstructured) (ready, wanted int64) {
	number := func(path ...string) int64 {
		n, _, _ := unstructured.NestedInt64(object.Object, path...)
		return n
	}
	switch kind {
	case "Deployment", "StatefulSet":
		return number("status", "readyReplicas"), number("spec", "replicas")
	case "DaemonSet":
		return number("status", "numberReady"), number("status", "desiredNumberScheduled")
	}
	return 0, 0
}

func entries(list any) (objects []map[string]any) {
	items, _ := list.([]any)
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// join leaves out the fields that are absent.
func join(fields ...any) string {
	var texts []string
	for _, field := range fields {
		if text, _ := field.(string); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, ", ")
}

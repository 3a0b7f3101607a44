package clustertest

import "fmt"

// Pod returns the manifest of a Pod with one container, main. The other arguments are more fields of its metadata,
// its spec and its container, in YAML's flow style.
func Pod(name, metadata, spec, container string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, %s}\nspec: {containers: [{name: main, image: 'app:1', %s}], %s}",
		name, metadata, container, spec)
}

// Deployment returns the manifest of a Deployment whose Pods are labelled app=NAME, and have more fields in their spec.
func Deployment(name string, replicas int, spec string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: main, image: 'app:1'}], %[3]s}`, name, replicas, spec)
}

// Object returns the manifest of any object, given the fields beside its metadata.
func Object(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", apiVersion, kind, name, fields)
}

// Service returns the manifest of a Service on port 80 for the Pods labelled app=NAME.
func Service(name string) string {
	return Object("v1", "Service", name, "spec: {selector: {app: "+name+"}, ports: [{port: 80}]}")
}

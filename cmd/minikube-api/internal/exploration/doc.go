// Package exploration fits package explore to the command line, where the controller is a program, the workload a
// lesson, and an invariant an expression in CEL. Package simtest does the same for Go functions.
//
// Kubernetes has no counterpart.
//
// Left out: controllers in containers, and those that read no kubeconfig.
package exploration

// Package specimens holds explore to account. Its tests have a small controller for each of 18 bugs that were
// reported in public operators, written here from the mechanism alone, and a fixed twin of each. With no hint,
// explore must find the bug in the one and nothing in the other.
//
//	go test ./internal/testing/specimens                       a sample
//	go test ./internal/testing/specimens -all -count 10        all of them, ten times
//	go test ./internal/testing/specimens -all -v -run /kuberay/buggy     one report
//
// Kubernetes has no counterpart.
//
// Left out: the operators themselves.
package specimens

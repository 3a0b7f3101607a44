//go:build race

package main

import "k8s.io/klog/v2"

// kubectl would announce the race detector in the output of every command.
func init() { klog.SetLogger(klog.Logger{}) }

// Package kubeversion names the release of Kubernetes whose behaviour this project follows.
//
// The Kubernetes libraries that we link are newer, and act as their own release unless told otherwise. They can be
// told through process-wide settings, but those belong to the program that hosts us. So whatever depends on the
// release, such as CEL's functions and Pod Security's rules, is handed it from here.
//
// Its counterpart is the effective version of k8s.io/component-base/compatibility. Emulating another release is
// left out.
package kubeversion

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// The release's three numbers.
const Major, Minor, Patch = 1, 34, 3

// String returns the release as its programs print it: v1.34.3.
func String() string { return fmt.Sprintf("v%d.%d.%d", Major, Minor, Patch) }

// Current is the release without its patch number, as libraries take it.
func Current() *version.Version { return version.MajorMinor(Major, Minor) }

// Previous is the release that a cluster may be rolled back to, which must understand whatever is newly stored.
func Previous() *version.Version { return version.MajorMinor(Major, Minor-1) }

// Package scenarios holds the course: the Markdown pages in this folder, built into the program.
//
// Each page reads well as it is, and "minikube-api run NAME" performs it on a cluster of its own. A page
// names its chapter and its place there, so adding a lesson is adding a file. The format is described in
// docs/lessons.md.
//
// Its counterpart is the tutorials section of kubernetes.io. How to write and run applications is left out.
package scenarios

import "embed"

// FS holds the lessons, as NAME.md.
//
//go:embed *.md
var FS embed.FS

package scenarios

import "embed"

// Challenges holds those of "minikube-api practice", as challenges/NAME.md. The format is described in
// docs/challenges.md.
//
//go:embed challenges/*.md
var Challenges embed.FS

package tools

import (
	"os"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

// aim replaces whatever the environment says of servers and credentials.
func aim(variables []string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); host.Aims(variable) && name != "MINIKUBE_API_CLUSTER" {
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
}

// hasFlag reports whether any of the flags is among the arguments.
func hasFlag(args []string, flags ...string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

package tools

import (
	"runtime/debug"
	"strings"

	"go.etcd.io/etcd/api/v3/version"
)

// Version says what this program was built from.
type Version struct{ Program, Kubectl, Etcd string }

// Versions reads the build information, since go install passes no linker flags that could set them.
func Versions() Version {
	v := Version{Program: "(devel)", Etcd: "v" + version.Version}
	if build, ok := debug.ReadBuildInfo(); ok {
		v.Program = build.Main.Version
		for _, module := range build.Deps {
			if module.Path == "k8s.io/client-go" {
				// The libraries of Kubernetes 1.N are numbered 0.N.
				v.Kubectl = strings.Replace(module.Version, "v0.", "v1.", 1)
			}
		}
	}
	return v
}

package sim

import (
	"fmt"
	"slices"

	"github.com/minikubeapi/minikube-api/reconcile"
)

// A Profile is a set of defaults for how closely the nodes follow real ones. The empty Profile is [Quick].
type Profile string

const (
	// Quick starts a container at once, and ignores its command and probes. It suits tests.
	Quick Profile = "quick"
	// Realistic runs the commands and probes of the images that tutorials use, in a simulated userland, gives
	// each Pod its service account's token, serves metrics, autoscales, and shows the control plane as Pods. It suits learning.
	Realistic Profile = "realistic"
)

func (p Profile) check() error {
	if p != "" && p != Quick && p != Realistic {
		return fmt.Errorf("the profile is %s or %s, not %q", Quick, Realistic, p)
	}
	return nil
}

// admissionPlugins returns those to enable beyond the default set.
func (c Config) admissionPlugins() []string {
	const plugin = "ServiceAccount"
	// Without all the controllers, an account or the authority's ConfigMap might never be made, and no Pod would start.
	if c.Profile != Realistic || c.Controllers != nil || slices.Contains(c.DisableAdmissionPlugins, plugin) {
		return c.EnableAdmissionPlugins
	}
	return append(slices.Clone(c.EnableAdmissionPlugins), plugin)
}

const autoscaler = "horizontalpodautoscaler"

// controllers returns those to run, or nil for all. The quick profile has an autoscaler only if it is named.
func (c Config) controllers() []string {
	if c.Controllers != nil || c.Profile == Realistic {
		return c.Controllers
	}
	return slices.DeleteFunc(reconcile.Names(), func(name string) bool { return name == autoscaler })
}

// hasMetrics reports whether metrics.k8s.io is served.
func (c Config) hasMetrics() bool {
	return c.Profile == Realistic || slices.Contains(c.Controllers, autoscaler)
}

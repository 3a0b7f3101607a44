package sim

import (
	"fmt"
	"slices"
)

// A Profile is a set of defaults for how closely the nodes follow real ones. The empty Profile is [Quick].
type Profile string

const (
	// Quick starts a container at once, and ignores its command and probes. It suits tests.
	Quick Profile = "quick"
	// Realistic runs the commands and probes of the images that tutorials use, in a simulated userland, and
	// gives each Pod its service account's token. It suits learning.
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

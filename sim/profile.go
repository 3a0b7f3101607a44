package sim

import "fmt"

// A Profile is a set of defaults for how closely the nodes follow real ones. The empty Profile is [Quick].
type Profile string

const (
	// Quick starts a container at once, and ignores its command and probes. It suits tests.
	Quick Profile = "quick"
	// Realistic runs the commands and probes of the images that tutorials use, in a simulated userland.
	// It suits learning.
	Realistic Profile = "realistic"
)

func (p Profile) check() error {
	if p != "" && p != Quick && p != Realistic {
		return fmt.Errorf("the profile is %s or %s, not %q", Quick, Realistic, p)
	}
	return nil
}

package kubelet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const notSimulated = "NotSimulated"

// start begins a run of a container that has passed its checks.
func (s *sandbox) start(c *container, at time.Time) {
	r := c.begin(at)
	r.ctx, r.cancel = context.WithCancel(s.fleet.life)
	r.inputs, r.services = s.inputs(), s.linkedServices()
	r.sockets = s.host.Open(s.pod.Name, r.image)
	if s.fleet.config.Realistic {
		s.pull(c)
		s.tell("Created", "Created container: %s", c.name)
	}
	if image := s.imageToRun(c); image == nil {
		s.startScript(c)
	} else if err := s.startProcess(c, image); err != nil {
		s.warn("Failed", "Error: %v", err)
		r.reason, r.message = "StartError", err.Error()
		s.exit(c, at, exitStartError)
		return
	}
	s.tell("Started", "Started container %s", c.name)
}

// imageToRun returns the image in which a container's command is to run, or nil if the script takes its place.
// Even a quick cluster runs a command whose outcome somebody is waiting to see.
func (s *sandbox) imageToRun(c *container) *userland.Image {
	interactive := c.spec.StdinOnce || c.role == ephemeral && c.spec.Stdin
	if c.script.setsExit || !s.fleet.config.Realistic && !interactive && c.role != ephemeral && !isHelmHook(s.pod) {
		return nil
	}
	if image, known := images.Lookup(c.spec.Image); known {
		return image
	}
	if interactive {
		c.last.narrate(s.clock, "(the image %s is not simulated: a general one stands in for it)", c.spec.Image)
		return images.Generic()
	}
	return nil
}

// isHelmHook reports whether helm will wait for a Pod to finish, as it does for a test.
func isHelmHook(pod *corev1.Pod) bool {
	return pod.Annotations["helm.sh/hook"] != "" && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
}

// startScript stands in for a program: it is up at once, and answers every request.
func (s *sandbox) startScript(c *container) {
	r := c.last
	c.comeUp(true)
	r.narrate(s.clock, "started %s (simulated: nothing is executed)", r.image)
	if ignored := ignoredParts(c.spec); ignored != "" {
		why := s.whyScripted(c)
		r.narrate(s.clock, "ignoring its %s: %s", ignored, why)
		if s.fleet.config.Realistic && c.restarts == 0 {
			s.warn(notSimulated, "Ignoring the %s of the container %s: %s", ignored, c.name, why)
		}
	}
	answer := fmt.Sprintf("answered by %s in the Pod %s (simulated: nothing is executed)", terminal.Line(r.image), s.pod.Name)
	for _, port := range s.scriptedPorts(c) {
		r.sockets.Answer(port, func(asked string) string {
			r.meter.requests.Add(1)
			r.narrate(s.fleet.clock.Now(), "answered a request for %s", asked)
			return answer
		})
	}
	// A subPath shows what it did at the start, so it cannot wait for the first exec.
	if slices.ContainsFunc(c.spec.VolumeMounts, func(m corev1.VolumeMount) bool { return m.SubPath+m.SubPathExpr != "" }) {
		_ = s.ensureBox(c) // An exec will try again, and report the error.
	}
}

// scriptedPorts are all ports for the main container, and for the others those that they declare.
func (s *sandbox) scriptedPorts(c *container) (ports []uint16) {
	if c == s.main() {
		return []uint16{network.AnyPort}
	}
	for _, port := range c.spec.Ports {
		ports = append(ports, uint16(port.ContainerPort))
	}
	if _, known := images.Lookup(s.main().spec.Image); len(ports) == 0 && c.role == application && known && s.fleet.config.Realistic {
		return []uint16{network.AnyPort} // The main one is a process, which may not be the server.
	}
	return ports
}

func ignoredParts(c *corev1.Container) string {
	var parts []string
	if len(c.Command)+len(c.Args) > 0 {
		parts = append(parts, "command")
	}
	if c.StartupProbe != nil || c.ReadinessProbe != nil || c.LivenessProbe != nil {
		parts = append(parts, "probes")
	}
	if hooks := c.Lifecycle; hooks != nil && (hooks.PostStart != nil || hooks.PreStop != nil && hooks.PreStop.Sleep == nil) {
		parts = append(parts, "hooks")
	}
	return strings.Join(parts, " and ")
}

func (s *sandbox) whyScripted(c *container) string {
	switch _, known := images.Lookup(c.spec.Image); {
	case !known:
		return "the image " + c.spec.Image + " is not simulated"
	case c.script.setsExit:
		return "an annotation or a rule says how it ends"
	}
	return "the profile is quick"
}

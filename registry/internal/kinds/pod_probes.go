package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func forbidProbesAndHooks(at place, c *corev1.Container, why string) {
	at.child("lifecycle").forbiddenIf(c.Lifecycle != nil, why)
	at.child("livenessProbe").forbiddenIf(c.LivenessProbe != nil, why)
	at.child("readinessProbe").forbiddenIf(c.ReadinessProbe != nil, why)
	at.child("startupProbe").forbiddenIf(c.StartupProbe != nil, why)
}

func validateProbesAndHooks(at place, c *corev1.Container, gracePeriod int64) {
	if c.LivenessProbe != nil {
		validateFatalProbe(at.child("livenessProbe"), c.LivenessProbe)
	}
	if c.StartupProbe != nil {
		validateFatalProbe(at.child("startupProbe"), c.StartupProbe)
	}
	if probe := c.ReadinessProbe; probe != nil {
		validateProbe(at.child("readinessProbe"), probe)
		if seconds := probe.TerminationGracePeriodSeconds; seconds != nil {
			at.child("readinessProbe", "terminationGracePeriodSeconds").invalid(*seconds, "must not be set for readinessProbes")
		}
	}
	if c.Lifecycle != nil {
		validateHook(at.child("lifecycle", "postStart"), c.Lifecycle.PostStart, gracePeriod)
		validateHook(at.child("lifecycle", "preStop"), c.Lifecycle.PreStop, gracePeriod)
	}
}

// validateFatalProbe checks a probe whose failure kills the container, which leaves no successes to count.
func validateFatalProbe(at place, probe *corev1.Probe) {
	validateProbe(at, probe)
	if probe.SuccessThreshold != 1 {
		at.child("successThreshold").invalid(probe.SuccessThreshold, "must be 1")
	}
}

func validateProbe(at place, probe *corev1.Probe) {
	validateAction(at, at.exactlyOne(&probe.ProbeHandler, "handler type"), probe.ProbeHandler)
	at.check(probe)
}

func validateHook(at place, hook *corev1.LifecycleHandler, gracePeriod int64) {
	if hook == nil {
		return
	}
	action := at.exactlyOne(hook, "handler type")
	validateAction(at, action, corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket})
	if action == "sleep" {
		between(at.child("sleep"), &hook.Sleep.Seconds, 0, gracePeriod)
	}
}

func validateAction(at place, action string, handler corev1.ProbeHandler) {
	switch at := at.child(action); action {
	case "exec":
		needsSome(at.child("command"), handler.Exec.Command)
	case "httpGet":
		at.child("port").portOrName(handler.HTTPGet.Port)
		at.check(handler.HTTPGet)
		for _, header := range handler.HTTPGet.HTTPHeaders {
			at.child("httpHeaders").is(header.Name, validation.IsHTTPHeaderName)
		}
	case "tcpSocket":
		at.child("port").portOrName(handler.TCPSocket.Port)
	case "grpc":
		at.child("port").port(handler.GRPC.Port)
	}
}

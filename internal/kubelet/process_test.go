package kubelet_test

import (
	"context"
	"testing"

	"github.com/minikubeapi/minikube-api/sim"
)

func TestACommandsOutcomeIsTheContainers(t *testing.T) {
	c := newCluster(t, sim.Realistic)
	const once = "restartPolicy: Never"
	c.Create(
		pod("fails", "busybox", once, `env: [{name: WHO, value: you}], command: [sh, -c, 'echo "$1"; echo why >/dev/termination-log; exit 3', sh, 'hi $(WHO)']`),
		pod("fallback", "busybox", once, "terminationMessagePolicy: FallbackToLogsOnError, "+script("echo -n oops >&2; false")),
		pod("absent", "busybox", once, "command: [bash]"),
		pod("greedy", "busybox", once, "resources: {limits: {memory: 8Mi}}, "+script("x=x; while true; do x=$x$x; done")),
		pod("root", "nginx", "securityContext: {runAsNonRoot: true}", ""),
		pod("unknown", "example.com/app", "", "command: [serve], readinessProbe: {tcpSocket: {port: 1}}"))
	const ending = phase + " {..state.terminated.exitCode} {..state.terminated.reason}"
	c.Await("pods/fails", ending+" {..terminated.message}", "Failed 3 Error why\n")
	c.Await("pods/fallback", "{..terminated.message}", "oops")
	c.Await("pods/absent", ending, "Failed 128 StartError")
	c.Await("pods/greedy", ending, "Failed 137 OOMKilled")
	c.Await("pods/root", waiting, "CreateContainerConfigError")
	if got := c.log("fails", ""); got != "hi you\n" {
		t.Errorf("the log is %q", got)
	}
	c.awaitReady("unknown")
	c.awaitEvent("NotSimulated: Ignoring the command and probes of the container main: the image example.com/app is not simulated")
}

func TestQuickRunsOnlyWhatSomebodyWaitsFor(t *testing.T) {
	c := newCluster(t, sim.Quick)
	c.Create(pod("plain", "busybox", "", script("exit 1")), pod("test", "busybox", "restartPolicy: Never", script("exit 1")))
	c.awaitReady("plain", "test")
	c.awaitText("ignoring its command: the profile is quick", func(context.Context) string { return c.log("plain", "") })
	c.Patch("pods/test", "metadata: {annotations: {helm.sh/hook: test}}")
	c.Await("pods/test", phase, "Succeeded")

	c.Patch("pods/plain/ephemeralcontainers", "spec: {ephemeralContainers: [{name: look, image: busybox, command: [sh, -c, 'hostname; exit 2']}]}")
	c.Await("pods/plain", "{..ephemeralContainerStatuses[0].state.terminated.exitCode} "+readiness, "2 True")
	if got := c.log("plain", "look"); got != "plain\n" {
		t.Errorf("the log is %q", got)
	}
}

func TestProbes(t *testing.T) {
	c := newCluster(t, sim.Realistic)
	const eager = "periodSeconds: 1, timeoutSeconds: 20, failureThreshold: 1"
	c.Create(
		pod("web", "nginx", "", "ports: [{name: http, containerPort: 80}], livenessProbe: {tcpSocket: {port: http}, periodSeconds: 1}, "+
			"readinessProbe: {httpGet: {path: /ok, port: http}, "+eager+"}"),
		pod("slow", "nginx", "", "startupProbe: {exec: {command: [cat, /tmp/up]}, periodSeconds: 1, failureThreshold: 100}, "+
			"livenessProbe: {exec: {command: [cat, /tmp/up]}, "+eager+"}"),
		pod("deaf", "nginx", "restartPolicy: Never", "livenessProbe: {tcpSocket: {port: 8080}, "+eager+"}"))
	c.awaitEvent("Unhealthy: Readiness probe failed: HTTP probe failed with statuscode: 404")
	c.awaitEvent("Unhealthy: Startup probe failed: cat: ")
	c.awaitEvent("Unhealthy: Liveness probe failed: dial tcp 10.244.1.")
	c.Await("pods/slow", "{..started} {..restartCount} "+readiness, "false 0 False")

	c.awaitShell("web", "touch /usr/share/nginx/html/ok; echo done", "done")
	c.awaitShell("slow", "touch /tmp/up; echo done", "done")
	c.awaitReady("web", "slow")
	c.awaitShell("web", "rm /usr/share/nginx/html/ok; echo done", "done")
	c.awaitShell("slow", "rm /tmp/up; echo done", "done")
	c.Await("pods/web", "{..restartCount} "+readiness, "0 False")
	c.Await("pods/slow", "{..restartCount}", "1")
	c.awaitEvent("Killing: Container main failed liveness probe, will be restarted")

	c.Patch("pods/web", "metadata: {annotations: {minikube-api/ready-delay: 0s}}")
	c.awaitReady("web")
}

func TestHooksSignalsAndGrace(t *testing.T) {
	c := newCluster(t, sim.Realistic)
	const (
		shared  = "volumeMounts: [{name: v, mountPath: /v}], "
		forever = "; while true; do sleep 0.05; done"
	)
	c.Create(
		pod("polite", "busybox",
			"volumes: [{name: v, emptyDir: {}}], initContainers: [{name: side, image: busybox, restartPolicy: Always, "+shared+
				script("trap 'cat /v/order; exit' TERM"+forever)+"}]",
			shared+"lifecycle: {postStart: {exec: {"+script("echo start >>/v/order")+"}}, preStop: {exec: {"+script("echo stop >>/v/order")+"}}}, "+
				script("trap 'sleep 0.2; echo term >>/v/order; exit' TERM"+forever)),
		pod("stubborn", "busybox", "terminationGracePeriodSeconds: 1", "command: [sleep, '3600']"))
	c.awaitReady("polite", "stubborn")
	for _, name := range []string{"pods/polite", "pods/stubborn"} {
		c.Patch(name, "metadata: {finalizers: [example.com/keep]}")
		c.Delete(name)
	}
	c.Await("pods", "{.items[*].status.containerStatuses[0].state.terminated.exitCode} {.items[*].status.phase}", "0 137 Succeeded Failed")
	if got := c.log("polite", "side"); got != "start\nstop\nterm\n" {
		t.Errorf("the order was %q", got)
	}
}

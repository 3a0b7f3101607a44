package kubelet_test

import (
	"context"
	"fmt"
	"regexp"
	"testing"

	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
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
		pod("pooled", "polinux/stress", once+", resources: {limits: {memory: 100Mi}}", "command: [stress, --vm, '1', --vm-bytes, 250M]"),
		pod("named", "curlimages/curl", "securityContext: {runAsNonRoot: true}", ""),
		pod("tuned", "nginx", "securityContext: {sysctls: [{name: net.core.somaxconn, value: '1024'}]}", ""),
		pod("root", "nginx", "securityContext: {runAsNonRoot: true}", ""),
		pod("unknown", "example.com/app", "", "command: [serve], readinessProbe: {tcpSocket: {port: 1}}"))
	const ending = phase + " {..state.terminated.exitCode} {..state.terminated.reason}"
	c.Await("pods/fails", ending+" {..terminated.message}", "Failed 3 Error why\n")
	c.Await("pods/fallback", "{..terminated.message}", "oops")
	c.Await("pods/absent", ending, "Failed 128 StartError")
	c.Await("pods/greedy", ending, "Failed 137 OOMKilled")
	c.Await("pods/pooled", ending, "Failed 137 OOMKilled")
	c.Await("pods/tuned", phase+" {.status.reason}", "Failed SysctlForbidden")
	c.awaitEvent("image has non-numeric user (curl_user)")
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
		pod("grpc", "registry.k8s.io/e2e-test-images/agnhost:2.40", "", "args: [grpc-health-checking], readinessProbe: {grpc: {port: 5000}, "+eager+"}"),
		pod("deaf", "nginx", "restartPolicy: Never", "livenessProbe: {tcpSocket: {port: 8080}, "+eager+"}"))
	c.awaitEvent("Unhealthy: Readiness probe failed: HTTP probe failed with statuscode: 404")
	c.awaitEvent("Unhealthy: Startup probe failed: cat: ")
	c.awaitEvent("Unhealthy: Liveness probe failed: dial tcp 10.244.1.")
	c.Await("pods/slow", "{..started} {..restartCount} "+readiness, "false 0 False")

	c.awaitShell("web", "touch /usr/share/nginx/html/ok; echo done", "done")
	c.awaitShell("slow", "touch /tmp/up; echo done", "done")
	c.awaitReady("web", "slow", "grpc")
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

func TestUsageFollowsWorkWithinLimits(t *testing.T) {
	c := newCluster(t, sim.Realistic)
	c.Create(pod("busy", "busybox", "", "resources: {limits: {cpu: 50m}}, "+script("while true; do :; done")), pod("idle", "app", "", ""))
	awaitUsage := func(name, pattern string) {
		t.Helper()
		pod, err := c.Client.CoreV1().Pods("default").Get(t.Context(), name, metav1.GetOptions{})
		c.Must(err)
		c.awaitText("[as wanted]", func(context.Context) string {
			used := parts.Of(c.Cluster.Cluster).Fleet.Usage(pod)["main"]
			return regexp.MustCompile(pattern).ReplaceAllString(fmt.Sprintf("[%v %v]", used.Cpu(), used.Memory()), "as wanted")
		})
	}
	awaitUsage("idle", "1m 8Mi")
	c.Patch("pods/idle", "metadata: {annotations: {minikube-api/cpu: 300m, minikube-api/memory: 1Gi}}")
	awaitUsage("idle", "300m 1Gi")
	awaitUsage("busy", `([2-4]\d|50)m \w+`)
}

func TestClosingAClusterEndsAllThatItsContainersRun(t *testing.T) {
	running := goleak.IgnoreCurrent()
	t.Run("cluster", func(t *testing.T) {
		c := cluster{clustertest.New(t, sim.Config{Nodes: 1, Profile: sim.Realistic, Controllers: []string{}}), t}
		c.Create(
			pod("web", "nginx", "shareProcessNamespace: true", "readinessProbe: {httpGet: {port: 80}, periodSeconds: 1, timeoutSeconds: 20}"),
			pod("shell", "busybox", "", "stdin: true, tty: true"), pod("flood", "busybox", "", "command: ['yes']"), pod("other", "app", "", ""))
		c.awaitReady("web", "shell", "flood", "other")
		ended, at := make(chan string), c.execURL("other", false, "sh", "-c", "sleep 4242 | nc localhost 80")
		go func() { ended <- c.stream(t.Context(), overSPDY, at, nil) }()
		c.awaitShell("other", "ps", "nc localhost")
		c.Must(c.Close())
		<-ended
	})
	goleak.VerifyNone(t, running, goleak.IgnoreTopFunction("github.com/moby/spdystream.(*Connection).shutdown")) // the client's, for a second
}

package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// stillClock stands where a test puts it, and its timers never fire: the test plays a sandbox by itself.
type stillClock struct{ timers int }

func (*stillClock) Now() time.Time { return epoch }

func (c *stillClock) AfterFunc(time.Duration, func()) func() bool {
	c.timers++
	return func() bool { c.timers--; return true }
}

// idleFleet has one machine, and never talks to an API.
func idleFleet(t *testing.T, config Config) *Fleet {
	t.Helper()
	config.Client, config.Count, config.Clock = &rest.Config{Dial: noAPI}, 1, cmp.Or[userland.Clock](config.Clock, &stillClock{})
	f, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Run(t.Context()) }) // The context has ended by then, so this only stops what New made.
	return f
}

func noAPI(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }

// place runs a Pod under a name of its own.
func place(t *testing.T, f *Fleet, pod *corev1.Pod, name string) *sandbox {
	t.Helper()
	pod = pod.DeepCopy()
	pod.Name, pod.Spec.NodeName = name, "node-1"
	f.runPod(t.Context(), loop.KeyOf(pod), nil, nil)
	if r := f.runPod(t.Context(), loop.KeyOf(pod), pod, nil); r.rejected {
		t.Fatal(r.status.Message)
	}
	return f.sandboxes[loop.KeyOf(pod)]
}

func testPod(t *testing.T, annotations, spec string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{}}}
	pod.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyAlways, Containers: []corev1.Container{{Name: "main", Image: "app"}}}
	for pair := range strings.FieldsSeq(annotations) {
		name, value, _ := strings.Cut(pair, "=")
		pod.Annotations[annotationPrefix+name] = value
	}
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &pod.Spec); err != nil {
		t.Fatal(err)
	}
	return pod
}

// describe sums up a status: the phase, the readiness, and each container's state and restarts.
func describe(status corev1.PodStatus) string {
	words := []string{string(status.Phase)}
	for _, c := range status.Conditions {
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			words = append(words, "ready")
		}
	}
	for _, c := range append(status.InitContainerStatuses, status.ContainerStatuses...) {
		word := "running"
		if c.State.Waiting != nil {
			word = c.State.Waiting.Reason
		} else if c.State.Terminated != nil {
			word = fmt.Sprint("exit", c.State.Terminated.ExitCode)
		}
		words = append(words, word+strings.Repeat("+", int(c.RestartCount)))
	}
	return strings.Join(words, " ")
}

func TestAPodsLife(t *testing.T) {
	const deleted = "(deleted)"
	for _, test := range []struct {
		name, annotations, spec string
		seconds                 []string // how it is at each second
	}{
		{"plain", "", "", []string{"Running ready running", "Running ready running"}},
		{"slow", "start-delay=1s ready-delay=1s", "", []string{"Pending ContainerCreating", "Running running", "Running ready running"}},
		{"bad image", "fail=pull", "", []string{"Pending ImagePullBackOff", deleted, "Failed ImagePullBackOff"}},
		{"never ready", "fail=readiness ready-delay=0s", "", []string{"Running running", "Running running"}},
		{"crash loop", "fail=crash", "", []string{
			"Running CrashLoopBackOff+", "Running CrashLoopBackOff++", "Running CrashLoopBackOff++", "Running CrashLoopBackOff+++",
		}},
		{"task", "run-for=1s", "restartPolicy: OnFailure", []string{"Running ready running", "Succeeded exit0"}},
		{"failed task", "run-for=1s exit-code=3", "restartPolicy: Never", []string{"Running ready running", "Failed exit3"}},
		{"retried task", "run-for=1s exit-code=3", "restartPolicy: OnFailure", []string{"Running ready running", "Running ready running+"}},
		{"init", "container=setup run-for=1s", "initContainers: [{name: setup, image: app}]", []string{
			"Pending running PodInitializing", "Running ready exit0 running",
		}},
		{"failed init", "container=setup exit-code=2", "initContainers: [{name: setup, image: app}], restartPolicy: Never", []string{"Failed exit2 PodInitializing"}},
		{"sidecar", "run-for=1s", "initContainers: [{name: proxy, image: app, restartPolicy: Always}], restartPolicy: Never", []string{
			"Running ready running running", "Running running exit0", "Succeeded exit0 exit0",
		}},
		{"deadline", "stop-delay=0s", "activeDeadlineSeconds: 1", []string{"Running ready running", "Failed exit0"}},
		{"readiness gate", "", "readinessGates: [{conditionType: example.com/open}]", []string{"Running running"}},
		{"graceful", "stop-delay=2s", "", []string{deleted, "Running ready running", "Succeeded exit0"}},
		{"stubborn", "stop-delay=forever", "terminationGracePeriodSeconds: 2", []string{deleted, "Running ready running", "Failed exit137"}},
		{"unknown annotation", "start-dealy=1s", "", []string{"Pending CreateContainerConfigError"}},
		{"bad duration", "start-delay=-1s", "", []string{"Pending CreateContainerConfigError"}},
		{"bad code", "exit-code=256", "", []string{"Pending CreateContainerConfigError"}},
		{"bad container", "container=other", "", []string{"Pending CreateContainerConfigError"}},
		{"bad amount", "cpu=1e999999999", "", []string{"Pending CreateContainerConfigError"}},
		{"over its memory", "memory=2Gi", "restartPolicy: Never, containers: [{name: main, image: app, resources: {limits: {memory: 1Gi}}}]", []string{"Failed exit137"}},
		{"image name", "", "containers: [{name: main, image: App}]", []string{"Pending InvalidImageName"}},
		{"root", "", "securityContext: {runAsNonRoot: true, runAsUser: 0}", []string{"Pending CreateContainerConfigError"}},
		{"root, waived", "checks=skip", "securityContext: {runAsNonRoot: true, runAsUser: 0}", []string{"Running ready running"}},
		{"unused volume", "", "volumes: [{name: v, configMap: {name: absent}}]", []string{"Running ready running"}},
		{"longest duration", "start-delay=2562047h", "", []string{"Pending ContainerCreating"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := place(t, idleFleet(t, Config{}), testPod(t, test.annotations, test.spec), "web")
			for i, want := range test.seconds {
				s.play(epoch.Add(time.Duration(i) * time.Second))
				if want == deleted {
					s.pod.DeletionTimestamp = &metav1.Time{Time: s.clock}
					s.obey(s.pod)
				} else if got := describe(s.status()); got != want {
					t.Fatalf("after %d s: %q, want %q", i, got, want)
				}
			}
		})
	}
}

func TestLookingChangesNothing(t *testing.T) {
	f := idleFleet(t, Config{})
	rapid.Check(t, func(r *rapid.T) {
		annotations := rapid.SliceOf(rapid.SampledFrom([]string{
			"start-delay=700ms", "ready-delay=1s", "run-for=3s", "run-for=61s", "exit-code=2", "fail=crash", "container=setup",
		})).Draw(r, "annotations")
		policy := rapid.SampledFrom([]string{"Always", "OnFailure", "Never"}).Draw(r, "policy")
		pod := testPod(t, strings.Join(annotations, " "), "initContainers: [{name: setup, image: app}], restartPolicy: "+policy)

		watched, ignored, now := place(t, f, pod, "watched"), place(t, f, pod, "ignored"), epoch
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 20_000), 1, 20).Draw(r, "steps") {
			now = now.Add(time.Duration(step) * time.Millisecond)
			watched.play(now)
		}
		ignored.play(now)
		if a, b := describe(watched.status()), describe(ignored.status()); a != b {
			r.Fatalf("played in steps it is %q, and played at once %q", a, b)
		}
	})
}

func TestAnIdleContainerCostsNoGoroutineOrTimer(t *testing.T) {
	clock := &stillClock{}
	f := idleFleet(t, Config{Clock: clock})
	before := runtime.NumGoroutine()
	for i := range 100 {
		place(t, f, testPod(t, "", ""), fmt.Sprint("web-", i))
	}
	if more := runtime.NumGoroutine() - before; more >= 50 || clock.timers != 0 {
		t.Errorf("100 Pods have %d goroutines and %d timers", more, clock.timers)
	}
	if place(t, f, testPod(t, "run-for=1h", ""), "task"); clock.timers != 1 {
		t.Errorf("a Pod that will exit has %d timers", clock.timers)
	}
}

func TestRules(t *testing.T) {
	const spec = "initContainers: [{name: setup, image: 'example.com:5000/db/migrate:2'}], restartPolicy: Never"
	for _, test := range []struct{ rules, annotations, want string }{
		{"image=app,fail=pull", "", "Pending exit0 ImagePullBackOff"},
		{"image=ap,fail=pull", "", "Running ready exit0 running"},
		{"image=*/migrate,exit-code=4", "", "Failed exit4 PodInitializing"},
		{"image=example.com,exit-code=4", "", "Running ready exit0 running"},
		{"label=tier=front,exit-code=4", "", "Failed exit0 exit4"},
		{"label=tier=front,label=!tier,exit-code=4", "", "Running ready exit0 running"},
		{"container=setup,exit-code=4", "", "Failed exit4 PodInitializing"},
		{"exit-code=4 exit-code=5", "", "Failed exit0 exit5"},
		{"exit-code=4", "exit-code=6", "Failed exit0 exit6"},
	} {
		var config Config
		for text := range strings.FieldsSeq(test.rules) {
			rule, err := ParseRule(text)
			if err != nil {
				t.Fatal(err)
			}
			config.Rules = append(config.Rules, rule)
		}
		pod := testPod(t, test.annotations, spec)
		pod.Labels = map[string]string{"tier": "front"}
		if got := describe(place(t, idleFleet(t, config), pod, "web").status()); got != test.want {
			t.Errorf("%s: %q, want %q", test.rules, got, test.want)
		}
	}
	for text, want := range map[string]string{
		"":                          "is not NAME=VALUE",
		"image=app":                 "needs a setting",
		"image=a,image=b,fail=pull": "image is given twice",
		"ready-delay=soon":          "want a duration",
		"reddy-delay=1s":            "want one of",
		"label=a b c,fail=pull":     "selector",
	} {
		if _, err := ParseRule(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

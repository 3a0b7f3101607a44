package kubelet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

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
		{"init", "container=setup run-for=1s", "initContainers: [{name: setup}]", []string{
			"Pending running PodInitializing", "Running ready exit0 running",
		}},
		{"failed init", "container=setup exit-code=2", "initContainers: [{name: setup}], restartPolicy: Never", []string{"Failed exit2 PodInitializing"}},
		{"sidecar", "run-for=1s", "initContainers: [{name: proxy, restartPolicy: Always}], restartPolicy: Never", []string{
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
		{"longest duration", "start-delay=2562047h", "", []string{"Pending ContainerCreating"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newSandbox(testPod(t, test.annotations, test.spec), newMachine(1), epoch)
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
	rapid.Check(t, func(r *rapid.T) {
		annotations := rapid.SliceOf(rapid.SampledFrom([]string{
			"start-delay=700ms", "ready-delay=1s", "run-for=3s", "run-for=61s", "exit-code=2", "fail=crash", "container=setup",
		})).Draw(r, "annotations")
		policy := rapid.SampledFrom([]string{"Always", "OnFailure", "Never"}).Draw(r, "policy")
		pod := testPod(t, strings.Join(annotations, " "), "initContainers: [{name: setup}], restartPolicy: "+policy)

		watched, ignored, now := newSandbox(pod, newMachine(1), epoch), newSandbox(pod, newMachine(1), epoch), epoch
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

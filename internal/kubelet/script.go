package kubelet

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
)

const (
	annotationPrefix = "minikube-api/"

	// defaultStopDelay is about the time that the nodes need to hear that a Pod has left its Service.
	defaultStopDelay = 100 * time.Millisecond
)

// A script says how a container behaves where no program decides it, or where a user overrules the program.
type script struct {
	startDelay time.Duration // from its turn until it runs
	readyDelay time.Duration // from then until it is ready
	runFor     time.Duration // from its start until it exits by itself
	stopDelay  time.Duration // from SIGTERM until it exits
	exitCode   int32

	// These say which of the above the user has set, and so hold for a process too.
	setsReadiness, setsExit, setsStop bool

	cpu, memory *resource.Quantity // that it uses, or nil
	skipChecks  bool

	// blocked is why the container cannot be created, if it cannot.
	blocked *corev1.ContainerStateWaiting
}

// scriptFor reads a container's script from the rules and from its Pod. A mistake in an annotation keeps the
// container from starting, so that it shows in kubectl like any other mistake in a container's configuration.
func scriptFor(pod *corev1.Pod, spec *corev1.Container, role role, rules []rule) script {
	s := script{runFor: forever, stopDelay: defaultStopDelay}
	owner := metav1.GetControllerOfNoCopy(pod)
	if role == initialiser || role == application && (owner != nil && owner.Kind == "Job" || isHelmHook(pod)) {
		s.runFor = 0
	}
	if hooks := spec.Lifecycle; hooks != nil && hooks.PreStop != nil && hooks.PreStop.Sleep != nil {
		s.stopDelay += seconds(hooks.PreStop.Sleep.Seconds)
	}

	only, named := pod.Annotations[annotationPrefix+"container"]
	if named && podconfig.Container(pod, only) == nil {
		s.blocked = misconfigured("container", only, errors.New("the Pod has no such container"))
		return s
	}
	settings := map[string]string{}
	for _, r := range rules {
		if r.matches(pod, spec, role) {
			maps.Copy(settings, r.Settings)
		}
	}
	if named && only == spec.Name || !named && role == application {
		for key, value := range pod.Annotations {
			if name, ours := strings.CutPrefix(key, annotationPrefix); ours {
				settings[name] = value
			}
		}
	}
	if name, err := s.setAll(settings, spec.Image); err != nil {
		s.blocked = misconfigured(name, settings[name], err)
	}
	return s
}

// setAll returns the name of the first setting that is mistaken.
func (s *script) setAll(settings map[string]string, image string) (name string, err error) {
	// The order of the names lets run-for overrule what exit-code and fail imply.
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := s.set(name, strings.TrimSpace(settings[name]), image); err != nil {
			return name, err
		}
	}
	if strings.TrimSpace(settings["fail"]) == "readiness" {
		s.readyDelay = forever
	}
	return "", nil
}

func (s *script) set(name, value, image string) (err error) {
	switch name {
	case "container":
	case "start-delay":
		s.startDelay, err = parseDuration(value)
	case "ready-delay":
		s.readyDelay, err = parseDuration(value)
		s.setsReadiness = true
	case "run-for":
		s.runFor, err = parseDuration(value)
		s.setsExit = true
	case "stop-delay":
		s.stopDelay, err = parseDuration(value)
		s.setsStop = true
	case "exit-code":
		code, err := strconv.ParseUint(value, 10, 8)
		if err != nil {
			return errors.New("want a number from 0 to 255")
		}
		s.runFor, s.exitCode, s.setsExit = 0, int32(code), true
	case "fail":
		return s.setFailure(value, image)
	case "cpu":
		s.cpu, err = parseAmount(value)
	case "memory":
		s.memory, err = parseAmount(value)
	case "checks":
		if s.skipChecks = value == "skip"; !s.skipChecks && value != "apply" {
			return errors.New("want skip or apply")
		}
	default:
		return errors.New("want one of checks, container, cpu, exit-code, fail, memory, ready-delay, run-for, start-delay and stop-delay as the name")
	}
	return err
}

func (s *script) setFailure(kind, image string) error {
	switch kind {
	case "pull":
		s.blocked = waiting(imagePullBackOff, "Back-off pulling image %q", image)
	case "crash":
		s.runFor, s.exitCode, s.setsExit = 0, max(s.exitCode, 1), true
	case "readiness":
	default:
		return errors.New("want pull, crash or readiness")
	}
	return nil
}

// codeWhenStopped is 0 for a server, which has done nothing wrong by stopping. A task has not finished.
func (s *script) codeWhenStopped() int32 {
	if s.runFor == forever {
		return 0
	}
	return exitTerminated
}

func parseDuration(value string) (time.Duration, error) {
	if value == "forever" {
		return forever, nil
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return 0, errors.New("want a duration such as 500ms or 2s, or forever")
	}
	return d, nil
}

func parseAmount(value string) (*resource.Quantity, error) {
	// An exponent such as 1e999999999 would take for ever to work out.
	if !strings.ContainsAny(value, "eE") && len(value) < 32 {
		if amount, err := resource.ParseQuantity(value); err == nil && amount.Sign() >= 0 && amount.CmpInt64(1<<50) < 0 {
			return &amount, nil
		}
	}
	return nil, errors.New("want an amount such as 250m or 64Mi")
}

func misconfigured(name, value string, err error) *corev1.ContainerStateWaiting {
	return waiting(configError, "annotation %s%s: %.64q: %v", annotationPrefix, name, value, err)
}

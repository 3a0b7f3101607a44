package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	annotationPrefix = "minikube-api/"

	// forever is the length of a stage that does not end by itself.
	forever = time.Duration(math.MaxInt64)

	// defaultStopDelay is about the time that the nodes need to hear that a Pod has left its Service.
	defaultStopDelay = 100 * time.Millisecond
)

// A script says how a container behaves, since there is no program to decide it.
type script struct {
	startDelay time.Duration // from its turn until it runs
	readyDelay time.Duration // from then until it is ready
	runFor     time.Duration // from its start until it exits by itself
	stopDelay  time.Duration // from SIGTERM until it exits
	exitCode   int32

	// blocked is why the container cannot be created, if it cannot.
	blocked *corev1.ContainerStateWaiting
}

// scriptFor reads a container's script from its Pod. A mistake in an annotation keeps the container from
// starting, so that it shows in kubectl like any other mistake in a container's configuration.
func scriptFor(pod *corev1.Pod, spec *corev1.Container, role role) script {
	s := script{runFor: forever, stopDelay: defaultStopDelay}
	owner := metav1.GetControllerOfNoCopy(pod)
	if role == initialiser || role == application && owner != nil && owner.Kind == "Job" {
		s.runFor = 0
	}
	if hooks := spec.Lifecycle; hooks != nil && hooks.PreStop != nil && hooks.PreStop.Sleep != nil {
		s.stopDelay += seconds(hooks.PreStop.Sleep.Seconds)
	}

	only, named := pod.Annotations[annotationPrefix+"container"]
	if named && !hasContainer(pod, only) {
		s.blocked = misconfigured("container", only, errors.New("the Pod has no such container"))
		return s
	}
	if named && only != spec.Name || !named && role != application {
		return s
	}
	// The order of the keys lets run-for overrule what exit-code and fail imply.
	for _, key := range slices.Sorted(maps.Keys(pod.Annotations)) {
		if name, ours := strings.CutPrefix(key, annotationPrefix); ours {
			if err := s.set(name, strings.TrimSpace(pod.Annotations[key]), spec.Image); err != nil {
				s.blocked = misconfigured(name, pod.Annotations[key], err)
				break
			}
		}
	}
	if strings.TrimSpace(pod.Annotations[annotationPrefix+"fail"]) == "readiness" {
		s.readyDelay = forever
	}
	return s
}

func (s *script) set(name, value, image string) (err error) {
	switch name {
	case "container":
	case "start-delay":
		s.startDelay, err = parseDuration(value)
	case "ready-delay":
		s.readyDelay, err = parseDuration(value)
	case "run-for":
		s.runFor, err = parseDuration(value)
	case "stop-delay":
		s.stopDelay, err = parseDuration(value)
	case "exit-code":
		code, err := strconv.ParseUint(value, 10, 8)
		if err != nil {
			return errors.New("want a number from 0 to 255")
		}
		s.runFor, s.exitCode = 0, int32(code)
	case "fail":
		switch value {
		case "pull":
			s.blocked = &corev1.ContainerStateWaiting{
				Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", image),
			}
		case "crash":
			s.runFor, s.exitCode = 0, max(s.exitCode, 1)
		case "readiness":
		default:
			return errors.New("want pull, crash or readiness")
		}
	default:
		return errors.New("want one of container, exit-code, fail, ready-delay, run-for, start-delay and stop-delay as the name")
	}
	return err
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

// seconds converts a field of the API, whose largest values would overflow a Duration.
func seconds(n int64) time.Duration { return time.Duration(min(n, math.MaxInt32)) * time.Second }

func misconfigured(name, value string, err error) *corev1.ContainerStateWaiting {
	return &corev1.ContainerStateWaiting{
		Reason:  "CreateContainerConfigError",
		Message: fmt.Sprintf("annotation %s%s: %.64q: %v", annotationPrefix, name, value, err),
	}
}

func hasContainer(pod *corev1.Pod, name string) bool {
	named := func(c corev1.Container) bool { return c.Name == name }
	return slices.ContainsFunc(pod.Spec.Containers, named) || slices.ContainsFunc(pod.Spec.InitContainers, named)
}

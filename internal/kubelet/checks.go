package kubelet

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
)

// The reasons for which a container waits.
const (
	configError      = "CreateContainerConfigError"
	invalidImageName = "InvalidImageName"
	imagePullBackOff = "ImagePullBackOff"
	imageNeverPull   = "ErrImageNeverPull"
	crashLoopBackOff = "CrashLoopBackOff"
)

// check finds whether a container can be created, and tells of a new reason why it cannot. It is made again
// whenever the Pod or one of its sources changes, so the container starts once the cause is mended.
func (s *sandbox) check(c *container) {
	known := c.obstacle
	if c.obstacle, c.checked = s.obstacle(c), true; c.obstacle == nil || known != nil && *known == *c.obstacle {
		return
	}
	switch reason, message := c.obstacle.Reason, c.obstacle.Message; {
	case reason == configError:
		s.warn("Failed", "Error: %s", message)
	case reason == invalidImageName:
		s.warn("InspectFailed", "%s", message)
		s.warn("Failed", "Error: %s", reason)
	case reason == imagePullBackOff && s.fleet.config.Realistic:
		s.failPull(c.spec.Image)
	default:
		s.warn("Failed", "Error: %s: %s", reason, message)
	}
}

func (s *sandbox) obstacle(c *container) *corev1.ContainerStateWaiting {
	if c.script.blocked != nil {
		return c.script.blocked
	}
	if !s.skipsChecks() {
		if absent := s.checkImage(c); absent != nil {
			return absent
		}
		if err := s.checkUser(c); err != nil {
			return waiting(configError, "%v (pod: \"%s_%s(%s)\", container: %s)", err, s.pod.Name, s.pod.Namespace, s.pod.UID, c.name)
		}
	}
	env, err := s.inputs().Env(c.spec, nil)
	if err == nil {
		_, err = s.mounts(c.spec, env)
	}
	if err != nil {
		return waiting(configError, "%v", err)
	}
	return nil
}

func waiting(reason, format string, args ...any) *corev1.ContainerStateWaiting {
	return &corev1.ContainerStateWaiting{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (s *sandbox) checkUser(c *container) error {
	context := securityContext(s.pod, c.spec)
	switch {
	case !ptr.Deref(context.RunAsNonRoot, false):
	case context.RunAsUser != nil && *context.RunAsUser == 0:
		return errors.New("container's runAsUser breaks non-root policy")
	case context.RunAsUser == nil && s.fleet.config.Realistic:
		switch image, known := images.Lookup(c.spec.Image); {
		case known && image.UserName != "":
			return fmt.Errorf("container has runAsNonRoot and image has non-numeric user (%s), cannot verify user is non-root", image.UserName)
		case known && image.UID == 0:
			return errors.New("container has runAsNonRoot and image will run as root")
		}
	}
	return nil
}

// securityContext returns a container's own, with the Pod's settings where it has none.
func securityContext(pod *corev1.Pod, c *corev1.Container) corev1.SecurityContext {
	own, shared := ptr.Deref(c.SecurityContext, corev1.SecurityContext{}), ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	own.RunAsUser = cmp.Or(own.RunAsUser, shared.RunAsUser)
	own.RunAsGroup = cmp.Or(own.RunAsGroup, shared.RunAsGroup)
	own.RunAsNonRoot = cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot)
	return own
}

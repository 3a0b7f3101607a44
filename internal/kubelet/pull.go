package kubelet

import (
	"slices"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
)

// checkImage returns why a container's image cannot be had, if it cannot. Of an image that is not simulated nothing
// is known, so it is taken to be in its registry, and on the machine too if it is never to be pulled.
func (s *sandbox) checkImage(c *container) *corev1.ContainerStateWaiting {
	image := c.spec.Image
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		return waiting(invalidImageName, "Failed to apply default image tag %.256q: %.256v", image, err)
	}
	if !s.fleet.config.Realistic {
		return nil
	}
	switch _, known := images.Lookup(image); {
	case known && c.spec.ImagePullPolicy == corev1.PullNever && !s.machine.images[canonical(image)]:
		return waiting(imageNeverPull, "Container image %q is not present with pull policy of Never", image)
	case images.Missing(image):
		return waiting(imagePullBackOff, "Back-off pulling image %q: ErrImagePull: %s: not found", image, canonical(image))
	}
	return nil
}

// pull puts a container's image on the machine, which takes no time.
func (s *sandbox) pull(c *container) {
	image, policy := c.spec.Image, c.spec.ImagePullPolicy
	present := s.machine.images[canonical(image)]
	if policy == corev1.PullNever || present && policy != corev1.PullAlways {
		s.tell("Pulled", "Container image %q already present on machine", image)
		return
	}
	s.tell("Pulling", "Pulling image %q", image)
	s.tell("Pulled", "Successfully pulled image %q (simulated: nothing is downloaded)", image)
	if s.machine.images[canonical(image)] = true; !present {
		s.wakeNeighbours(func(other *sandbox) bool { return slices.ContainsFunc(other.containers, (*container).awaitsImage) })
	}
}

// failPull records what a kubelet would on its first attempt.
func (s *sandbox) failPull(image string) {
	s.tell("Pulling", "Pulling image %q", image)
	s.warn("Failed", "Failed to pull image %q: %s: not found", image, canonical(image))
	s.warn("Failed", "Error: ErrImagePull")
	s.tell("BackOff", "Back-off pulling image %q", image)
	s.warn("Failed", "Error: %s", imagePullBackOff)
}

func (c *container) awaitsImage() bool {
	return c.obstacle != nil && c.obstacle.Reason == imageNeverPull
}

// canonical spells out an image's registry and tag.
func canonical(image string) string {
	if named, err := reference.ParseDockerRef(image); err == nil {
		return named.String()
	}
	return image
}

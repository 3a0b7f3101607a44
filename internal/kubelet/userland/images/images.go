// Package images is the table of the images that are simulated.
package images

import "github.com/minikubeapi/minikube-api/internal/kubelet/userland"

// Lookup finds an image by a reference such as nginx:1.27 or registry.k8s.io/pause. It reports false for one that is not simulated.
func Lookup(reference string) (*userland.Image, bool) { return nil, false }

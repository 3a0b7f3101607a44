package network

import (
	"errors"
	"fmt"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// A failure is one of the userland's errors, with a reason that a real client would not be told.
type failure struct {
	kind error
	text string
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.kind }

var (
	errNotRunning = refused("the container is not running")
	errNoAPI      = unsupported("a connection from a Pod to the API server")
	errNoEndpoint = refused("the Service has no ready endpoint")
)

func refused(format string, args ...any) error {
	return failure{userland.ErrRefused, "connection refused: " + fmt.Sprintf(format, args...)}
}

func dropped(format string, args ...any) error {
	return failure{userland.ErrDropped, "timed out: " + fmt.Sprintf(format, args...)}
}

func unreachable(format string, args ...any) error {
	return failure{userland.ErrUnreachable, "no route to host: " + fmt.Sprintf(format, args...)}
}

func unsupported(format string, args ...any) error {
	return failure{errors.ErrUnsupported, fmt.Sprintf(format, args...) + " is not simulated"}
}

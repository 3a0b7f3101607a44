package kubelet

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// maxPendingEvents bounds what a sandbox keeps while the API does not answer.
const maxPendingEvents = 50

// An event is one that waits for the pod worker, which records it after the status that it explains.
type event struct {
	warning         bool
	reason, message string
}

func (s *sandbox) tell(reason, format string, args ...any) {
	s.queue(event{false, reason, fmt.Sprintf(format, args...)})
}

func (s *sandbox) warn(reason, format string, args ...any) {
	s.queue(event{true, reason, fmt.Sprintf(format, args...)})
}

func (s *sandbox) queue(e event) {
	if len(s.events) < maxPendingEvents {
		s.events = append(s.events, e)
	}
}

func (f *Fleet) record(ctx context.Context, pod *corev1.Pod, events []event) {
	for _, e := range events {
		record := f.kubelet.Event
		if e.warning {
			record = f.kubelet.Warn
		}
		record(ctx, pod, e.reason, "%s", terminal.Text(e.message))
	}
}

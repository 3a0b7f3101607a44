package loop

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/tools/record/util"
	"k8s.io/client-go/tools/reference"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
	"github.com/minikubeapi/minikube-api/internal/clock"
)

// Event records something normal that happened to an object, for kubectl describe to show.
// The object may be a *corev1.ObjectReference.
func (c *Controller) Event(ctx context.Context, obj runtime.Object, reason, format string, args ...any) {
	c.record(ctx, obj, corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...))
}

// Warn records something that went wrong.
func (c *Controller) Warn(ctx context.Context, obj runtime.Object, reason, format string, args ...any) {
	c.record(ctx, obj, corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...))
}

func (c *Controller) record(ctx context.Context, obj runtime.Object, eventType, reason, message string) {
	c.group.events.add(&queuedEvent{c.writer, c.Clock().Now(), c.Component, originOf(ctx), referenceTo(obj), eventType, reason, message})
}

// queuedEvent is an Event that is yet to be written.
type queuedEvent struct {
	writer                     func() *connection
	at                         time.Time
	component                  string
	origin                     origin
	about                      *corev1.ObjectReference
	eventType, reason, message string
}

// recorder writes Events in the background. As in Kubernetes they are a courtesy: repeats are counted in one
// Event, a flood about one object is cut short, and those that find the queue full or the server down are lost.
type recorder struct {
	queue    chan *queuedEvent
	pending  atomic.Int64
	finished broadcast.Signal
}

func newRecorder() *recorder { return &recorder{queue: make(chan *queuedEvent, 1000)} }

func (r *recorder) add(n *queuedEvent) {
	r.pending.Add(1)
	select {
	case r.queue <- n:
	default:
		r.pending.Add(-1)
	}
}

func referenceTo(obj runtime.Object) *corev1.ObjectReference {
	return must(reference.GetReference(scheme.Scheme, obj))
}

func (r *recorder) idle() bool { return r.pending.Load() == 0 }

func (r *recorder) run(ctx context.Context, c *clock.Clock, logger *slog.Logger) {
	correlator := record.NewEventCorrelatorWithOptions(record.CorrelatorOptions{Clock: c})
	for {
		select {
		case <-ctx.Done():
			return
		case n := <-r.queue:
			_ = recovered(logger, "the recorder of Events", func() error { return n.write(withOrigin(ctx, n.origin), correlator) })
			r.pending.Add(-1)
			r.finished.Notify()
		}
	}
}

func (n *queuedEvent) write(ctx context.Context, correlator *record.EventCorrelator) error {
	result, err := correlator.EventCorrelate(n.event())
	if err != nil || result.Skip {
		return err
	}
	event := result.Event
	events := n.writer().typed().CoreV1().Events(event.Namespace)
	var written *corev1.Event
	if event.Count > 1 {
		written, err = events.Patch(ctx, event.Name, types.StrategicMergePatchType, result.Patch, metav1.PatchOptions{})
	}
	if event.Count == 1 || apierrors.IsNotFound(err) {
		event.ResourceVersion = ""
		written, err = events.Create(ctx, event, metav1.CreateOptions{})
	}
	if err == nil {
		correlator.UpdateState(written)
	}
	return err
}

func (n *queuedEvent) event() *corev1.Event {
	now := metav1.NewTime(n.at)
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Name:      util.GenerateEventName(n.about.Name, now.UnixNano()),
			Namespace: cmp.Or(n.about.Namespace, metav1.NamespaceDefault),
		},
		InvolvedObject:      *n.about,
		Type:                n.eventType,
		Reason:              n.reason,
		Message:             n.message,
		Source:              corev1.EventSource{Component: n.component},
		ReportingController: n.component,
		FirstTimestamp:      now,
		LastTimestamp:       now,
		Count:               1,
	}
}

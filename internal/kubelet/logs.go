package kubelet

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Logs writes what a container has printed. An error that comes before any output is an API status.
func (f *Fleet) Logs(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions, out io.Writer) error {
	log, err := f.openLog(pod, options)
	if err != nil {
		return err
	}
	room := ptr.Deref(options.LimitBytes, math.MaxInt64)
	log.follow(ctx.Done(), f.firstToShow(log, options), func(lines []line) bool {
		text := format(lines, options.Timestamps)
		text = text[:max(0, min(int64(len(text)), room))]
		room -= int64(len(text))
		_, err = out.Write(text)
		return err == nil && room > 0 && options.Follow
	})
	return err
}

// openLog finds the run that the options ask for.
func (f *Fleet) openLog(pod *corev1.Pod, options *corev1.PodLogOptions) (*log, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, c, err := f.find(pod, options.Container)
	if err != nil {
		return nil, err
	}
	r := c.last
	if options.Previous && (c.running() || c.stage == exited) {
		r = c.previous
	}
	switch {
	case r == nil && options.Previous:
		return nil, badRequest("previous terminated container %q in pod %q not found", c.name, pod.Name)
	case r == nil:
		return nil, badRequest("container %q in pod %q is waiting to start: %s", c.name, pod.Name, s.whyWaiting(c).Reason)
	}
	return r.log, nil
}

// find returns a container of a Pod as it is now, for the API server. It needs f.mu, and its error is an API status.
func (f *Fleet) find(pod *corev1.Pod, name string) (*sandbox, *container, error) {
	switch m := f.byName[pod.Spec.NodeName]; {
	case pod.Spec.NodeName == "":
		return nil, nil, badRequest("pod %s does not have a host assigned", pod.Name)
	case isMirror(pod):
		return nil, nil, badRequest("pod %s is a mirror Pod: it shows a process of the control plane, and has no container behind it", pod.Name)
	case m == nil:
		return nil, nil, badRequest("node %q has no simulated machine behind it, so its Pods have no logs or processes", pod.Spec.NodeName)
	case !m.on:
		return nil, nil, apierrors.NewServiceUnavailable(m.name + " is stopped, and a Pod's logs and processes are on its node")
	}
	s := f.sandboxes[loop.KeyOf(pod)]
	if s == nil || s.pod.UID != pod.UID {
		return nil, nil, badRequest("pod %q is waiting to start: ContainerCreating", pod.Name)
	}
	s.play(f.clock.Now())
	c, err := s.choose(name)
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(err.Error())
	}
	return s, c, nil
}

func (f *Fleet) firstToShow(log *log, options *corev1.PodLogOptions) position {
	var since time.Time
	if options.SinceTime != nil {
		since = options.SinceTime.Time
	}
	if options.SinceSeconds != nil {
		since = f.clock.Now().Add(-seconds(*options.SinceSeconds))
	}
	first := log.since(since)
	if lines := ptr.Deref(options.TailLines, -1); lines >= 0 {
		if tail := log.tail(int(min(lines, maxProcessLines))); tail.line >= first.line {
			return tail
		}
	}
	return first
}

func format(lines []line, timestamps bool) (text []byte) {
	for _, l := range lines {
		if timestamps && !l.resumed {
			text = l.at.UTC().AppendFormat(text, "2006-01-02T15:04:05.000000000Z ")
		}
		text = append(text, l.text...)
	}
	return text
}

func badRequest(format string, args ...any) error {
	return apierrors.NewBadRequest(fmt.Sprintf(format, args...))
}

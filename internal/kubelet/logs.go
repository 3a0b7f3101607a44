package kubelet

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Logs writes what a container has printed. An error that comes before any output is an API status.
func (f *Fleet) Logs(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions, out io.Writer) error {
	s, r, next, err := f.openLog(pod, options)
	if err != nil {
		return err
	}
	room := ptr.Deref(options.LimitBytes, math.MaxInt64)
	for {
		f.mu.Lock()
		wait := s.play(time.Now())
		text := format(r.log[max(next-r.dropped, 0):], options.Timestamps)
		next = r.dropped + len(r.log)
		ended := !r.finished.IsZero()
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		f.mu.Unlock()

		text = text[:max(0, min(int64(len(text)), room))]
		room -= int64(len(text))
		if _, err := out.Write(text); err != nil || ended || room <= 0 || !options.Follow {
			return err
		}
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// openLog finds the run that the options ask for, and the number of its first line to show.
func (f *Fleet) openLog(pod *corev1.Pod, options *corev1.PodLogOptions) (s *sandbox, r *run, first int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch m := f.byName[pod.Spec.NodeName]; {
	case pod.Spec.NodeName == "":
		return nil, nil, 0, badRequest("pod %s does not have a host assigned", pod.Name)
	case m == nil:
		return nil, nil, 0, badRequest("node %q has no simulated machine behind it, so its Pods have no logs", pod.Spec.NodeName)
	case !m.on:
		return nil, nil, 0, apierrors.NewServiceUnavailable(m.name + " is stopped, and a Pod's logs are kept on its node")
	}
	s = f.sandboxes[loop.KeyOf(pod)]
	if s == nil || s.pod.UID != pod.UID {
		return nil, nil, 0, badRequest("pod %q is waiting to start: ContainerCreating", pod.Name)
	}
	now := time.Now()
	s.play(now)
	c, err := s.choose(options.Container)
	if err != nil {
		return nil, nil, 0, apierrors.NewBadRequest(err.Error())
	}

	r = c.last
	if options.Previous && (c.running() || c.stage == exited) {
		r = c.previous
	}
	switch {
	case r == nil && options.Previous:
		return nil, nil, 0, badRequest("previous terminated container %q in pod %q not found", c.name, pod.Name)
	case r == nil:
		return nil, nil, 0, badRequest("container %q in pod %q is waiting to start: %s", c.name, pod.Name, s.whyWaiting(c).Reason)
	}
	return s, r, r.dropped + skipped(r.log, options, now), nil
}

// skipped counts the lines that come before those asked for.
func skipped(log []line, options *corev1.PodLogOptions, now time.Time) int {
	var since time.Time
	if options.SinceTime != nil {
		since = options.SinceTime.Time
	}
	if options.SinceSeconds != nil {
		since = now.Add(-seconds(*options.SinceSeconds))
	}
	old, _ := slices.BinarySearchFunc(log, since, func(l line, t time.Time) int { return l.at.Compare(t) })
	if tail := ptr.Deref(options.TailLines, -1); tail >= 0 {
		return max(old, len(log)-int(min(tail, maxLogLines)))
	}
	return old
}

func format(lines []line, timestamps bool) (text []byte) {
	for _, l := range lines {
		if timestamps {
			text = l.at.UTC().AppendFormat(text, "2006-01-02T15:04:05.000000000Z ")
		}
		text = append(append(text, l.text...), '\n')
	}
	return text
}

func badRequest(format string, args ...any) error {
	return apierrors.NewBadRequest(fmt.Sprintf(format, args...))
}

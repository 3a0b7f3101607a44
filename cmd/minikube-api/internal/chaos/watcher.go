package chaos

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// A watcher lists and then watches, as an informer does, but hides nothing that it is sent.
type watcher struct {
	*run
	id      int
	objects corev1client.ConfigMapInterface
	hangUp  time.Duration // after which it drops its connection and resumes
	reached atomic.Int64
}

func (w *watcher) work(ctx context.Context) {
	for live := true; live; live = sleep(ctx, retryPause) {
		from, err := listAll(ctx, w.objects)
		if err != nil {
			continue
		}
		run := watchRun{watcher: w.id, from: from}
		w.reached.Store(from.revision)
		for expired := false; !expired && sleep(ctx, retryPause); {
			err := w.follow(ctx, &run)
			expired = apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		}
		run.last = ctx.Err() != nil
		w.record(func(h *history) { h.watches = append(h.watches, run) })
	}
}

// follow adds the events of one connection to the run.
func (w *watcher) follow(ctx context.Context, run *watchRun) error {
	ctx, cancel := context.WithTimeout(ctx, w.hangUp)
	defer cancel()
	stream, err := w.objects.Watch(ctx, metav1.ListOptions{LabelSelector: ours, ResourceVersion: strconv.FormatInt(w.reached.Load(), 10)})
	if err != nil {
		return err
	}
	defer stream.Stop()
	for next := range stream.ResultChan() {
		object, ok := next.Object.(*corev1.ConfigMap)
		if !ok {
			return apierrors.FromObject(next.Object)
		}
		e := event{string(next.Type), object.Name, versionOf(object)}
		run.events = append(run.events, e)
		w.reached.Store(e.revision)
	}
	return nil
}

package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// patience is how long the API has to answer before a scaling is said to be stuck.
const patience = 700 * time.Millisecond

// scalable gives the API path of the resources that the page can scale.
var scalable = map[string]string{
	"Deployment": "/apis/apps/v1/namespaces/%s/deployments/%s/scale", "StatefulSet": "/apis/apps/v1/namespaces/%s/statefulsets/%s/scale",
	"ReplicaSet": "/apis/apps/v1/namespaces/%s/replicasets/%s/scale", "ReplicationController": "/api/v1/namespaces/%s/replicationcontrollers/%s/scale",
}

// A scaling is a number of replicas that the mirror does not show yet.
type scaling struct {
	Replicas int    `json:"replicas"`
	Stuck    bool   `json:"stuck"`   // and is being sent again
	Refused  bool   `json:"refused"` // and is given up
	Why      string `json:"why"`
}

// A wish lasts until the mirror has a revision of its object, so that the next click builds on it until then.
type wish struct {
	scaling
	uid   types.UID
	made  time.Time
	until int64 // 0 while it is being sent
}

func (w *wish) stands(s *summary) bool {
	return w != nil && s != nil && s.fields != nil && s.Metadata.UID == w.uid && (w.until == 0 || s.revision < w.until)
}

type wishes struct {
	mu    sync.Mutex // also for the fields of each
	byKey map[string]*wish
}

// A scaleStep is relative, since a page's own number is up to half a second old.
type scaleStep struct {
	Key string
	By  int
}

// scale returns the number that it will ask the API for, until that takes it or refuses it.
func (d *Dashboard) scale(ctx context.Context, step scaleStep) (replicas int, _ error) {
	_, _, _ = d.connect(ctx) // With no member to follow, the mirror still has what it last saw.
	d.wishes.mu.Lock()
	defer d.wishes.mu.Unlock()
	s, w := d.mirror.get(step.Key), d.wishes.byKey[step.Key]
	if s == nil || !s.isWorkload() || scalable[s.Kind] == "" {
		return 0, fmt.Errorf("there is nothing to scale at %s", step.Key)
	}
	if replicas = s.Spec.Replicas; w.stands(s) && !w.Refused {
		replicas = w.Replicas
	}
	replicas = max(replicas+step.By, 0)
	if w.stands(s) && w.until == 0 {
		w.Replicas = replicas
		return replicas, nil
	}
	w = &wish{scaling: scaling{Replicas: replicas}, uid: s.Metadata.UID, made: time.Now()}
	d.wishes.byKey[step.Key] = w
	d.start(func(ctx context.Context) { d.retryScaling(ctx, s, w, replicas) })
	return replicas, nil
}

// retryScaling asks until the API takes or refuses the latest number. To set a number twice does no harm.
func (d *Dashboard) retryScaling(ctx context.Context, s *summary, w *wish, asked int) {
	for settled := false; !settled && ctx.Err() == nil; {
		revision, passing, err := d.setReplicas(ctx, s, asked)
		d.wishes.mu.Lock()
		switch {
		case passing:
			w.Why = err.Error()
		case err != nil:
			w.Why, w.Refused, w.until = err.Error(), true, 1
			if now := d.mirror.get(s.key); now != nil {
				w.until += now.revision // It is shown until the object changes.
			}
		case asked == w.Replicas:
			w.until = revision
		}
		asked, settled = w.Replicas, w.until != 0
		d.wishes.mu.Unlock()
		if passing {
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}
}

// setReplicas also reports whether a failure may pass.
func (d *Dashboard) setReplicas(ctx context.Context, s *summary, replicas int) (revision int64, passing bool, err error) {
	var code int
	var scale autoscalingv1.Scale
	err = d.withAPI(func(api *rest.RESTClient) error {
		return api.Patch(types.MergePatchType).MaxRetries(0).AbsPath(fmt.Sprintf(scalable[s.Kind], s.Metadata.Namespace, s.Metadata.Name)).
			Body(fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)).Do(ctx).StatusCode(&code).Into(&scale)
	})
	if err == nil {
		revision, err = strconv.ParseInt(scale.ResourceVersion, 10, 64)
	}
	_, unreachable := errors.AsType[*url.Error](err)
	return revision, unreachable || code >= 500 || code == http.StatusTooManyRequests, err
}

// scalings returns the wishes that stand, by key, and forgets the rest.
func (d *Dashboard) scalings() map[string]scaling {
	d.wishes.mu.Lock()
	defer d.wishes.mu.Unlock()
	all := map[string]scaling{}
	for key, w := range d.wishes.byKey {
		if w.Stuck = w.until == 0 && time.Since(w.made) > patience; w.stands(d.mirror.get(key)) {
			all[key] = w.scaling
		} else if w.until != 0 {
			delete(d.wishes.byKey, key)
		}
	}
	return all
}

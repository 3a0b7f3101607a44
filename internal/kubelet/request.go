package kubelet

import (
	"context"
	"errors"
	"fmt"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/nodes"
)

// MaxRequests is how many requests one call may send.
const MaxRequests = 10_000

// Requests describe simulated HTTP requests.
type Requests struct {
	Namespace string
	From      string // the Pod that sends them, or empty for one with no labels
	Target    string // a Service's name, an Ingress's host or an address, perhaps with a port and a path
	Count     int
}

// Replies are the outcomes of requests, and the way that the first of them went.
type Replies struct {
	Replies []nodes.Reply `json:"replies"`
	Hops    []network.Hop `json:"hops"`
}

// Request sends requests the way that wget in a Pod would. It needs no API server.
func (f *Fleet) Request(ctx context.Context, r Requests) (out Replies, err error) {
	if r.Count < 1 || r.Count > MaxRequests {
		return out, fmt.Errorf("cannot send %d requests: the count must be from 1 to %d", r.Count, MaxRequests)
	}
	if f.network == nil {
		return out, errors.New("this cluster has no simulated nodes to carry a request")
	}
	sender := f.network.Client(r.Namespace)
	if r.From != "" {
		f.locked(func() {
			if s := f.sandboxes[loop.Key{Namespace: r.Namespace, Name: r.From}]; s != nil && !s.released {
				sender = s.host
			} else {
				err = errNoSuchPod(r.Namespace, r.From)
			}
		})
	}
	if err == nil {
		out.Replies, out.Hops, err = sender.Request(ctx, r.Namespace, r.Target, r.Count)
	}
	return out, err
}

func errNoSuchPod(namespace, name string) error {
	return fmt.Errorf("no node is running a Pod %q in the namespace %q", name, namespace)
}

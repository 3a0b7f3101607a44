package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/sim"
)

const (
	batch         = 5
	batchInterval = 500 * time.Millisecond
)

// traffic is how the requests to a Service have fared.
type traffic struct {
	Service  object      `json:"service"`
	Answered int         `json:"answered"`
	Failed   int         `json:"failed"`
	Last     []sim.Reply `json:"last"` // the latest batch
}

// A flow sends requests for as long as it is the dashboard's. A page could not: a browser puts a hidden one to sleep.
type flow struct {
	mu sync.Mutex
	traffic
	byPod map[string]int
}

// sendRequests turns the traffic to a Service, or given none stops it.
func (d *Dashboard) sendRequests(_ context.Context, service *object) (struct{}, error) {
	if service == nil {
		d.traffic.Store(nil)
		return struct{}{}, nil
	}
	f := &flow{traffic: traffic{Service: *service, Last: []sim.Reply{}}, byPod: map[string]int{}}
	d.traffic.Store(f)
	d.start(func(ctx context.Context) {
		for ctx.Err() == nil && d.traffic.Load() == f {
			next := time.After(batchInterval)
			f.count(d.request(ctx, *service))
			select {
			case <-ctx.Done():
			case <-next:
			}
		}
	})
	return struct{}{}, nil
}

func (d *Dashboard) request(ctx context.Context, service object) []sim.Reply {
	out, err := parts.Of(d.cluster).Fleet.Request(ctx, kubelet.Requests{Namespace: service.Namespace, Target: service.Name, Count: batch})
	if err != nil {
		return slices.Repeat([]sim.Reply{{Error: err.Error()}}, batch)
	}
	return out.Replies
}

func (f *flow) count(replies []sim.Reply) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Last = replies
	for _, reply := range replies {
		if reply.Error != "" {
			f.Failed++
		} else {
			f.Answered++
			f.byPod[reply.Pod]++
		}
	}
}

// show adds the flow's counts to an overview.
func (f *flow) show(s *state) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s.Traffic = new(f.traffic)
	// Even if it is deleted or filtered out, its requests go on and must be seen to.
	if !slices.Contains(s.Services, f.Service) {
		s.Services = append(s.Services, f.Service)
	}
	for _, n := range s.Nodes {
		for i, p := range n.Pods {
			if p.Namespace == f.Service.Namespace {
				n.Pods[i].Answered = f.byPod[p.Name]
			}
		}
	}
}

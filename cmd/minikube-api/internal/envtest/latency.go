package envtest

import (
	"cmp"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
)

const (
	latencyVariable = "MINIKUBE_API_LATENCY"
	defaultLatency  = "3ms"
)

// A pacer keeps requests from being answered sooner than kube-apiserver would answer them.
//
// Many a suite writes, and a few requests later counts on its controller having reacted. That is a race, which the
// controller wins only because those requests take some milliseconds. With no watch open there is no controller to
// wait for, and nothing is held.
type pacer struct {
	latency time.Duration
	watches atomic.Int64
}

func newPacer(setting string) (*pacer, error) {
	latency, err := time.ParseDuration(cmp.Or(setting, defaultLatency))
	if err != nil || latency < 0 || latency > time.Second {
		return nil, fmt.Errorf("%s is %q, and must be a duration from 0 to 1s, such as %s", latencyVariable, setting, defaultLatency)
	}
	return &pacer{latency: latency}, nil
}

func (p *pacer) intercept(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch info, _ := request.RequestInfoFrom(r.Context()); {
		case info.Verb == "watch":
			p.watches.Add(1)
			defer p.watches.Add(-1)
		case !info.IsResourceRequest || p.watches.Load() == 0:
		case r.Method == http.MethodGet:
			time.Sleep(p.latency) // beforehand, so that it reads what the controller has done meanwhile
		default:
			// Afterwards, so that the watchers hear of the write first. An answer ends only when its handler returns.
			defer func(due time.Time) { time.Sleep(time.Until(due)) }(time.Now().Add(p.latency))
		}
		next.ServeHTTP(w, r)
	})
}

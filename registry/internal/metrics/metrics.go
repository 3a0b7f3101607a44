package metrics

import (
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Metrics is the figures of one server.
type Metrics struct {
	// Registry takes the collectors of other packages.
	Registry *prometheus.Registry

	catalog   func() *kinds.Catalog
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec

	custom sync.Map                      // the GroupVersionResources of custom kinds that have series
	pruned atomic.Pointer[kinds.Catalog] // the last to have been compared with them
}

// New returns metrics that start from zero.
func New(st *store.Store, catalog func() *kinds.Catalog) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(storage{st, catalog})
	return &Metrics{
		Registry: registry,
		catalog:  catalog,
		requests: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "apiserver_request_total",
			Help: "Requests answered, by what they asked for and by HTTP status.",
		}, append(requestLabels(), "code")),
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "apiserver_request_duration_seconds",
			Help: "Time from a request's arrival to the end of its answer.",
			// Dashboards name these bounds, so they are those of kube-apiserver.
			Buckets: []float64{0.005, 0.025, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 45, 60},
		}, requestLabels()),
	}
}

// Handler serves the figures in Prometheus' formats.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.Registry, promhttp.HandlerOpts{})
}

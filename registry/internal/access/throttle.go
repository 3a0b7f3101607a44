package access

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// Throttle runs a request once its priority level has a seat for it, and answers 429 if none is to be had.
func (g *Guard) Throttle(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a := attributesOf(r.Context())
		route := g.flows.match(a)
		// UIDs, not names, since these go to callers who may not be allowed to read the objects.
		w.Header().Set(flowcontrolv1.ResponseHeaderMatchedFlowSchemaUID, string(route.schema.UID))
		w.Header().Set(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID, route.levelUID)

		if refusal := route.level.enter(r.Context(), route.flow(a), route.waiting); refusal != "" {
			g.flows.meters.rejected.WithLabelValues(route.schema.Name, route.level.name, string(refusal)).Inc()
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
			return
		}
		route.dispatched.Inc()
		if longRunning(a) {
			route.level.leave()
		} else {
			defer route.level.leave()
			defer count(route.executing, g.flows.meters.inflight(a))()
		}
		next.ServeHTTP(w, r)
	})
}

// longRunning reports whether a request may stay open for hours. It waits its turn, but then keeps no seat.
func longRunning(a *authorizer.AttributesRecord) bool {
	switch a.Subresource {
	case "attach", "exec", "log", "portforward", "proxy":
		return true
	}
	return a.Verb == "watch"
}

// count raises two gauges, and returns what lowers them again.
func count(a, b prometheus.Gauge) func() {
	a.Inc()
	b.Inc()
	return func() {
		a.Dec()
		b.Dec()
	}
}

// meters are the metrics of Priority and Fairness.
type meters struct {
	readOnly, mutating        prometheus.Gauge
	dispatched, rejected      *prometheus.CounterVec
	waiting, executing, seats *prometheus.GaugeVec
}

func newMeters(registry prometheus.Registerer) *meters {
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{Name: "apiserver_" + name, Help: help}, labels)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: "apiserver_" + name, Help: help}, labels)
	}
	const schema, level = "flow_schema", "priority_level"
	inflight := gauge("current_inflight_requests", "Requests running now, watches aside.", "request_kind")
	return &meters{
		readOnly:   inflight.WithLabelValues("readOnly"),
		mutating:   inflight.WithLabelValues("mutating"),
		dispatched: counter("flowcontrol_dispatched_requests_total", "Requests that got a seat.", schema, level),
		rejected:   counter("flowcontrol_rejected_requests_total", "Requests that got a 429, and why.", schema, level, "reason"),
		waiting:    gauge("flowcontrol_current_inqueue_requests", "Requests waiting for a seat.", schema, level),
		executing:  gauge("flowcontrol_current_executing_requests", "Requests holding a seat.", schema, level),
		seats:      gauge("flowcontrol_nominal_limit_seats", "A priority level's share of the server's seats.", level),
	}
}

func (m *meters) inflight(a *authorizer.AttributesRecord) prometheus.Gauge {
	if a.IsReadOnly() {
		return m.readOnly
	}
	return m.mutating
}

package etcd

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/raft/v3"
)

// metricsHandler serves etcd's metrics. Those are globals, shared by every member in a process, so
// the gauges that tell members apart are filled in for this one.
func (s *server) metricsHandler() http.Handler {
	return promhttp.HandlerFor(prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		families, err := prometheus.DefaultGatherer.Gather()
		own := map[string]float64{
			"etcd_server_has_leader":                  oneIf(s.etcd.Lead() != raft.None),
			"etcd_server_is_leader":                   oneIf(s.etcd.Leader() == s.etcd.MemberID()),
			"etcd_server_proposals_committed_total":   float64(s.etcd.CommittedIndex()),
			"etcd_server_proposals_applied_total":     float64(s.etcd.AppliedIndex()),
			"etcd_server_quota_backend_bytes":         float64(s.etcd.Cfg.QuotaBackendBytes),
			"etcd_mvcc_db_total_size_in_bytes":        float64(s.etcd.Backend().Size()),
			"etcd_mvcc_db_total_size_in_use_in_bytes": float64(s.etcd.Backend().SizeInUse()),
			"etcd_debugging_mvcc_current_revision":    float64(s.etcd.KV().Rev()),
		}
		for _, family := range families {
			if value, ok := own[family.GetName()]; ok {
				family.Metric = []*dto.Metric{{Gauge: &dto.Gauge{Value: &value}}}
			}
		}
		// The rest of the registry belongs to the host program.
		return slices.DeleteFunc(families, func(family *dto.MetricFamily) bool {
			owner, _, _ := strings.Cut(family.GetName(), "_")
			return !slices.Contains([]string{"etcd", "grpc", "go", "process", "os"}, owner)
		}), err
	}), promhttp.HandlerOpts{})
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

type series interface{ DeletePartialMatch(prometheus.Labels) int }

// seriesByMember finds the metrics that etcd labels with a member's ID and never cleans up. The only
// way to get one from the registry is to offer it a twin.
var seriesByMember = sync.OnceValue(func() (found []series) {
	for _, twin := range [][]string{
		{"etcd_server_id", "Server or member ID in hexadecimal format. 1 for 'server_id' label with current ID.", "server_id"},
		{"etcd_network_known_peers", "The current number of known peers.", "Local", "Remote"},
		{"etcd_network_active_peers", "The current number of active peer connections.", "Local", "Remote"},
		{"etcd_network_disconnected_peers_total", "The total number of disconnected peers.", "Local", "Remote"},
		{"etcd_network_peer_sent_bytes_total", "The total number of bytes sent to peers.", "To"},
		{"etcd_network_peer_sent_failures_total", "The total number of send failures from peers.", "To"},
		{"etcd_network_peer_round_trip_time_seconds", "Round-Trip-Time histogram between peers", "To"},
		{"etcd_network_peer_received_bytes_total", "The total number of bytes received from peers.", "From"},
		{"etcd_network_peer_received_failures_total", "The total number of receive failures from peers.", "From"},
	} {
		offer := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: twin[0], Help: twin[1]}, twin[2:])
		if original, ok := errors.AsType[prometheus.AlreadyRegisteredError](prometheus.Register(offer)); ok {
			found = append(found, original.ExistingCollector.(series))
		}
	}
	return found
})

// forgetMetrics keeps a program that starts many clusters from growing by 14 kB with each.
func forgetMetrics(m *member) {
	id := types.ID(m.id.Load()).String()
	for _, series := range seriesByMember() {
		for _, label := range []string{"server_id", "Local", "Remote", "To", "From"} {
			series.DeletePartialMatch(prometheus.Labels{label: id})
		}
	}
}

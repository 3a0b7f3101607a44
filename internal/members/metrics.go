package members

import (
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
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

package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// storage looks at etcd and the cache each time that the metrics are read.
type storage struct {
	store   *store.Store
	catalog func() *kinds.Catalog
}

// Describe announces nothing, so that a server that is never scraped pays nothing.
func (storage) Describe(chan<- *prometheus.Desc) {}

func (s storage) Collect(out chan<- prometheus.Metric) {
	// With etcd down the size is unknown, and the other figures are wanted more than ever.
	if size, err := s.store.Size(context.Background()); err == nil {
		report := gauges(out, "apiserver_storage_size_bytes", "etcd_db_total_size_in_bytes",
			"Size of etcd's database file, free pages included.", "storage_cluster_id")
		report("etcd-0", float64(size))
	}
	report := gauges(out, "apiserver_storage_objects", "etcd_object_counts", "Objects stored, by resource.", "resource")
	counted := map[string]bool{"": true} // Versions share a prefix, and a kind that is not stored has none.
	for _, kind := range s.catalog().All() {
		if !counted[kind.Prefix] {
			counted[kind.Prefix] = true
			report(kind.GroupResource().String(), float64(s.store.Count(kind.Prefix)))
		}
	}
}

// gauges returns a function that reports a figure under its name, and under the one that older guides still use.
func gauges(out chan<- prometheus.Metric, name, oldName, help, label string) func(labelValue string, value float64) {
	current := prometheus.NewDesc(name, help, []string{label}, nil)
	old := prometheus.NewDesc(oldName, "Kubernetes has dropped this name: use "+name+". "+help, []string{label}, nil)
	return func(labelValue string, value float64) {
		out <- prometheus.MustNewConstMetric(current, prometheus.GaugeValue, value, labelValue)
		out <- prometheus.MustNewConstMetric(old, prometheus.GaugeValue, value, labelValue)
	}
}

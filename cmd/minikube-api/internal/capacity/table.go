package capacity

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
)

// Table returns the report as rows. An empty row ends one table and begins the next.
func (r Report) Table() [][]string {
	rows := [][]string{{"KIND", "OBJECTS", "BYTES", "MEAN", "MANAGEDFIELDS"}}
	for _, k := range r.Kinds {
		rows = append(rows, []string{
			k.Kind, fmt.Sprint(k.Objects), fmt.Sprint(k.Bytes), fmt.Sprint(k.MeanBytes), fmt.Sprintf("%d%%", 100*k.ManagedFieldsBytes/k.Bytes),
		})
	}
	if len(r.CRDs) > 0 {
		rows = append(rows, nil, []string{"CRD", "VERSION", "STORAGE", "OBJECTS"})
	}
	for _, crd := range r.CRDs {
		for _, version := range slices.Sorted(maps.Keys(crd.Objects)) {
			rows = append(rows, []string{crd.Name, version, fmt.Sprint(version == crd.StorageVersion), fmt.Sprint(crd.Objects[version])})
		}
	}
	quota := "and an unknown quota"
	if r.Etcd.QuotaBytes > 0 {
		quota = fmt.Sprintf("%d%% of the quota of %s", r.Etcd.percentUsed(), size(r.Etcd.QuotaBytes))
	}
	rows = append(rows, nil, []string{fmt.Sprintf("etcd: %s, %s; %s reclaimable", size(r.Etcd.SizeBytes), quota, size(r.Etcd.ReclaimableBytes))})
	for _, warning := range r.Warnings {
		rows = append(rows, []string{"warning: " + warning})
	}
	return rows
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

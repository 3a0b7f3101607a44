package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

const (
	prefix      = "/registry/"
	pageSize    = 500
	pageTimeout = 10 * time.Second
	warnFrom    = 80 // percent of the quota
)

// Report is what etcd held at one revision.
type Report struct {
	Kinds []Kind `json:"kinds"` // the largest first
	CRDs  []CRD  `json:"crds"`
	Etcd  Etcd   `json:"etcd"`
	// Warnings tell of a database that is nearly full, and of each key whose value is no object.
	Warnings []string `json:"warnings"`
}

// Kind is the room that the objects of one kind take, keys and history aside.
type Kind struct {
	Kind               string `json:"kind"` // with its group, as in Deployment.apps
	Objects            int    `json:"objects"`
	Bytes              int    `json:"bytes"`
	MeanBytes          int    `json:"meanBytes"`
	ManagedFieldsBytes int    `json:"managedFieldsBytes"`
}

// CRD tells how far the migration of a custom kind has come.
type CRD struct {
	Name           string `json:"name"`
	StorageVersion string `json:"storageVersion"`
	// Objects counts by version. It has each version that the CRD names, and any other that is found.
	Objects map[string]int `json:"objects"`
}

// Etcd is the size of the database file.
type Etcd struct {
	SizeBytes        int64 `json:"sizeBytes"`
	ReclaimableBytes int64 `json:"reclaimableBytes"` // by defragmentation
	QuotaBytes       int64 `json:"quotaBytes"`       // 0 if etcd does not say, as before version 3.6
}

// Measure reads every object, and asks the member at the endpoint for the size of its database.
func Measure(ctx context.Context, etcd *clientv3.Client, endpoint string) (Report, error) {
	c := newCensus()
	if err := scan(ctx, etcd, c.count); err != nil {
		return Report{}, fmt.Errorf("reading etcd, which needs a quorum: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	status, err := etcd.Status(ctx, endpoint)
	if err != nil {
		return Report{}, fmt.Errorf("asking etcd for its size: %w", err)
	}
	report := c.report()
	report.Etcd = Etcd{SizeBytes: status.DbSize, ReclaimableBytes: status.DbSize - status.DbSizeInUse, QuotaBytes: max(status.DbSizeQuota, 0)}
	if used := report.Etcd.percentUsed(); used >= warnFrom {
		report.Warnings = append(report.Warnings, fmt.Sprintf(
			"etcd is at %d%% of its quota, past which it refuses writes: delete what you can, then compact and defragment", used))
	}
	slices.SortFunc(report.Kinds, func(a, b Kind) int { return cmp.Or(b.Bytes-a.Bytes, cmp.Compare(a.Kind, b.Kind)) })
	return report, nil
}

func (e Etcd) percentUsed() int64 {
	if e.QuotaBytes == 0 {
		return 0
	}
	return 100 * e.SizeBytes / e.QuotaBytes
}

// scan reads in pages, so that a full database need not fit in memory twice. All are from the first one's revision.
func scan(ctx context.Context, etcd *clientv3.Client, visit func(key string, value []byte)) error {
	var revision int64
	for from := prefix; ; {
		ctx, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := etcd.Get(ctx, from, clientv3.WithRange(clientv3.GetPrefixRangeEnd(prefix)), clientv3.WithLimit(pageSize), clientv3.WithRev(revision))
		cancel()
		if err != nil {
			return err
		}
		for _, pair := range page.Kvs {
			visit(string(pair.Key), pair.Value)
			from = string(pair.Key) + "\x00"
		}
		if !page.More {
			return nil
		}
		revision = cmp.Or(revision, page.Header.Revision)
	}
}

package etcd

import (
	"sync"
	"time"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/etcd/server/v3/config"
	"go.etcd.io/etcd/server/v3/etcdserver"
	"go.etcd.io/etcd/server/v3/features"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
)

const (
	clusterToken = "minikube-api"
	maxMembers   = 7
	segmentBytes = 4 << 20
)

// settings is all that an engine needs to start.
type settings struct {
	Name, Dir           string
	ClientURL, PeerURL  string
	Peers               map[string]string // read only on a first start
	Addresses           map[uint64]string // where the members that have run before are now
	Join                bool              // the peers are already a cluster
	Sync                bool
	Heartbeat, Election time.Duration
	QuotaBytes          int64
}

// shrinkLogFiles sets what etcd has only as a global. It reserves two log files for each member,
// of 64 MB unless told otherwise.
var shrinkLogFiles = sync.OnceFunc(func() { wal.SegmentSizeBytes = segmentBytes })

// etcdConfig has etcd's own defaults, except where a comment says why not.
func (s settings) etcdConfig(logger *zap.Logger) (config.ServerConfig, error) {
	shrinkLogFiles()
	peers, err := types.NewURLsMapFromStringMap(s.Peers, ",")
	if err != nil {
		return config.ServerConfig{}, err
	}
	// The log makes a write last, so the database may follow later. But a small quota needs to know its size soon.
	batchInterval := time.Second
	if s.QuotaBytes < defaultQuota {
		batchInterval = 100 * time.Millisecond
	}
	return config.ServerConfig{
		Name:                s.Name,
		DataDir:             s.Dir,
		ClientURLs:          types.MustNewURLs([]string{s.ClientURL}),
		PeerURLs:            types.MustNewURLs([]string{s.PeerURL}),
		InitialPeerURLsMap:  peers,
		InitialClusterToken: clusterToken,
		NewCluster:          !s.Join,
		TickMs:              uint(s.Heartbeat.Milliseconds()),
		ElectionTicks:       int(s.Election / s.Heartbeat),
		PreVote:             true,
		QuotaBackendBytes:   s.QuotaBytes,
		UnsafeNoFsync:       !s.Sync,
		Logger:              logger,

		// etcd's check refuses every change in a cluster's first 5 s, so Add and Remove have their own.
		StrictReconfigCheck: false,
		MaxLearners:         maxMembers,

		BackendBatchInterval: batchInterval,
		BackendBatchLimit:    500, // Each read copies the batch.
		// A fifth of etcd's. They are in memory, and a snapshot has no network to cross.
		SnapshotCatchUpEntries: 1000,

		SnapshotCount:               etcdserver.DefaultSnapshotCount,
		MaxSnapFiles:                5,
		MaxWALFiles:                 5,
		MaxTxnOps:                   128,
		MaxRequestBytes:             3 << 19,
		BackendFreelistType:         bbolt.FreelistMapType,
		AuthToken:                   "simple",
		BcryptCost:                  10,
		TokenTTL:                    300,
		WarningApplyDuration:        100 * time.Millisecond,
		WarningUnaryRequestDuration: 300 * time.Millisecond,
		DowngradeCheckTime:          5 * time.Second,
		CompactHashCheckTime:        time.Minute,
		V2Deprecation:               config.V2DeprDefault,
		ServerFeatureGate:           features.NewDefaultServerFeatureGate(s.Name, nil),
	}, nil
}

package etcd

import (
	"fmt"
	"strconv"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"
)

// Entry is a place in a member's Raft log.
type Entry struct {
	Index     uint64 `json:"index"`
	Term      uint64 `json:"term"`
	Committed bool   `json:"committed"` // as far as this member knows
	Summary   string `json:"summary"`
}

func summarize(entry *raftpb.Entry) string {
	var request pb.InternalRaftRequest
	switch {
	case entry.GetType() != raftpb.EntryNormal:
		return "change of members"
	case len(entry.Data) == 0:
		return "new leader"
	case proto.Unmarshal(entry.Data, &request) != nil:
		return "unreadable"
	case request.Put != nil:
		return "put " + printable(request.Put.Key)
	case request.DeleteRange != nil:
		return "delete " + printable(request.DeleteRange.Key)
	case request.Txn != nil:
		return summarizeTxn(request.Txn)
	case request.Compaction != nil:
		return fmt.Sprint("compact to revision ", request.Compaction.Revision)
	case request.Alarm != nil:
		return "alarm"
	case request.ClusterMemberAttrSet != nil:
		return printable([]byte(request.ClusterMemberAttrSet.GetMemberAttributes().GetName())) + " started"
	}
	return "housekeeping"
}

// summarizeTxn names one write, and prefers a Kubernetes object to the bookkeeping beside it.
func summarizeTxn(txn *pb.TxnRequest) string {
	summary := "transaction"
	for _, op := range txn.Success {
		if put := op.GetRequestPut(); put != nil {
			summary = "put " + printable(put.Key)
		} else if deletion := op.GetRequestDeleteRange(); deletion != nil {
			summary = "delete " + printable(deletion.Key)
		}
		if strings.Contains(summary, " /registry/") {
			break
		}
	}
	return summary
}

func printable(key []byte) string {
	quoted := strconv.Quote(string(key[:min(len(key), 200)]))
	return quoted[1 : len(quoted)-1]
}

package etcd

import (
	"fmt"
	"testing"

	"go.etcd.io/etcd/server/v3/etcdserver"
)

func TestPrivateFields(t *testing.T) {
	if _, err := findRaftNode(&etcdserver.EtcdServer{}); err != nil {
		t.Fatalf("mend private.go: %v", err)
	}
}

func TestAFieldThatMovedIsNamed(t *testing.T) {
	for want, path := range map[string][]string{
		"there is no field EtcdServer.raft":                                {"raft", "ticker"},
		"there is no field EtcdServer.r.clock":                             {"r", "clock"},
		"there is no field EtcdServer.r.ticker.C":                          {"r", "ticker", "C"},
		"the field EtcdServer.r.ticker has the type *time.Ticker, not int": {"r", "ticker"},
	} {
		if _, err := privateField[int](&etcdserver.EtcdServer{}, path...); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

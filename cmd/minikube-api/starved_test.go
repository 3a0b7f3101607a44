//go:build unix

package main

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAStarvedClusterDeclaresNoNodeDead(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	cluster, _ := s.up()
	s.expect("kubectl create deployment web --image nginx --replicas 3", 0)
	s.expect("kubectl rollout status deployment web", 0)
	// The time that passes is the fault. It outlasts the nodes' grace, first in scraps and then at one go.
	for _, stopped := range []time.Duration{2, 2, 2, 8} {
		_ = cluster.Process.Signal(syscall.SIGSTOP)
		time.Sleep(stopped * time.Second)
		_ = cluster.Process.Signal(syscall.SIGCONT)
		time.Sleep(50 * time.Millisecond)
	}
	// Once a node that really stopped has been found out, the others have been judged too.
	s.expect("node stop node-3", 0)
	s.expect("kubectl wait node/node-3 --for condition=Ready=Unknown --timeout 2m", 0)
	if told := s.expect("kubectl get events --field-selector reason=NodeNotReady", 0); strings.Contains(told, "node-1") || strings.Contains(told, "node-2") {
		t.Errorf("a node that ran was taken for dead:\n%s", told)
	}
}

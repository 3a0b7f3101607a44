package scheduler

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/third_party/forked/golang/btree"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A Pod that fits nowhere waits for the cluster to change. To try all such Pods after each change would take
// quadratic time. But most are replicas, which ask the same and are told the same. They stand in one line, and
// while the first is told the same again, the rest need not ask.

// A line is the waiting Pods that are alike, oldest first.
type line struct {
	id         string
	pods       *btree.BTree[*podInfo]
	needOthers bool // another Pod's arrival may be what they wait for
}

type lines struct {
	byID    map[string]*line
	waiting map[loop.Key]*podInfo
	// due are those to try again. The sociable are those that needOthers.
	due, sociable sets.Set[*line]
}

func newLines() lines {
	return lines{map[string]*line{}, map[loop.Key]*podInfo{}, sets.New[*line](), sets.New[*line]()}
}

// lineID is the same for two Pods only if whatever one is told, the other would be.
func lineID(d decision) string {
	if d.why == "" || d.nominated != "" {
		return string(d.pod.UID)
	}
	spec := &d.pod.Spec
	asked := []any{
		d.why, d.pod.Namespace, d.priority, spec.PreemptionPolicy, d.requests, podstate.HostPorts(d.pod), objects.ClaimsOf(d.pod),
		spec.NodeSelector, spec.Affinity, spec.Tolerations, spec.TopologySpreadConstraints,
	}
	if d.labelsMatter { // Otherwise each Pod of a StatefulSet, which has a label of its own, would stand alone.
		asked = append(asked, d.pod.Labels)
	}
	id, _ := json.Marshal(asked) // It all came as part of a Pod.
	return string(id)
}

func (l *lines) join(d decision) {
	id := lineID(d)
	if l.byID[id] == nil {
		older := func(a, b *podInfo) bool { return objects.OldestFirst(a.pod, b.pod) < 0 }
		l.byID[id] = &line{id, btree.New(16, older), d.why != "" && dependsOnOthers(d.pod)}
	}
	d.line, l.waiting[loop.KeyOf(d.pod)] = l.byID[id], d.podInfo
	d.line.pods.ReplaceOrInsert(d.podInfo)
	if d.line.needOthers {
		l.sociable.Insert(d.line)
	}
}

func (l *lines) leave(key loop.Key) {
	p := l.waiting[key]
	if p == nil {
		return
	}
	delete(l.waiting, key)
	if p.line.pods.Delete(p); p.line.pods.Len() == 0 {
		delete(l.byID, p.line.id)
		l.due.Delete(p.line)
		l.sociable.Delete(p.line)
	}
}

// first returns the key of the Pod at the head of a line.
func (l *line) first() (key loop.Key, ok bool) {
	p, ok := l.pods.Min()
	if ok {
		key = loop.KeyOf(p.pod)
	}
	return key, ok
}

// retry makes a line due, and adds the key to wake for it.
func (l *lines) retry(keys []loop.Key, due *line) []loop.Key {
	l.due.Insert(due)
	key, _ := due.first()
	return append(keys, key)
}

func (l *lines) retryAll() (keys []loop.Key) {
	for _, each := range l.byID {
		keys = l.retry(keys, each)
	}
	return keys
}

func (l *lines) retrySociable() (keys []loop.Key) {
	for each := range l.sociable {
		keys = l.retry(keys, each)
	}
	return keys
}

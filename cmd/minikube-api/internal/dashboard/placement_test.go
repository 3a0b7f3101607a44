package dashboard

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/minikubeapi/minikube-api/sim"
)

// crowd returns 5,000 Pods on 50 nodes, of which the first is off.
func crowd() (stored map[string][]*summary, machines []sim.Node) {
	stored = map[string][]*summary{}
	for n := range 50 {
		machine := sim.Node{Name: fmt.Sprint("node-", n+1), On: n > 0}
		for i := range 100 {
			name := fmt.Sprintf("web-%d-%02d", n+1, i)
			stored["pods"] = append(stored["pods"], summarize(&mvccpb.KeyValue{
				Key: []byte("/registry/pods/default/" + name),
				Value: fmt.Appendf(nil, `{"metadata": {"namespace": "default", "name": %q}, "spec": {"nodeName": %q}, "status": {"phase": "Running"}}`,
					name, machine.Name),
			}))
			if machine.On {
				machine.Pods = append(machine.Pods, sim.Pod{Namespace: "default", Name: name, Status: "Running", Ready: i > 0})
			}
		}
		machines = append(machines, machine)
	}
	return stored, machines
}

func TestACrowdIsCountedAndOnlyTheFocusListed(t *testing.T) {
	stored, machines := crowd()
	p, _ := place(stored, machines, focus{Node: "node-2"})
	if diff := cmp.Diff([]map[string]int{{missing: 100}, {ready: 99, starting: 1}}, []map[string]int{p.Nodes[0].Counts, p.Nodes[1].Counts}); diff != "" {
		t.Errorf("the counts differ (-want +got):\n%s", diff)
	}
	if answer, _ := json.Marshal(p); p.Running != 4900 || len(p.Nodes[1].Pods) != 100 || len(answer) > 32<<10 {
		t.Errorf("%d Pods run and %d are listed, in %d bytes; want 4900 and 100, in 32 KiB", p.Running, len(p.Nodes[1].Pods), len(answer))
	}
	if p, _ := place(stored, machines, focus{Match: "WEB-7-0 "}); p.Crowded || len(p.Nodes[6].Pods) != 10 {
		t.Errorf("a filter lists %d Pods, want 10", len(p.Nodes[6].Pods))
	}
}

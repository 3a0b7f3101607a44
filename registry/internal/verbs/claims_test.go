package verbs_test

import (
	"fmt"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const services = "/api/v1/namespaces/default/services"

func nodePortService(name string, count int) string {
	ports := make([]string, count)
	for i := range ports {
		ports[i] = fmt.Sprintf(`{"name":"p%d","port":%[1]d}`, i+1)
	}
	return fmt.Sprintf(`{"metadata":{"name":%q},"spec":{"type":"NodePort","ports":[%s]}}`, name, strings.Join(ports, ","))
}

func wantNodePorts(t *testing.T, s *apitest.Server, want int64) {
	t.Helper()
	answer, err := s.Etcd.Get(t.Context(), "/minikube-api/claims/nodeports/", clientv3.WithPrefix(), clientv3.WithCountOnly())
	if err != nil || answer.Count != want {
		t.Fatalf("claims on node ports: %v, %v; want %d", answer, err, want)
	}
}

func TestClaimsComeAndGoWithTheirService(t *testing.T) {
	s, etcd := start(t)
	service := func(name, address string) string {
		return fmt.Sprintf(`{"metadata":{"name":%q},"spec":{"type":"NodePort","clusterIP":%q,"ports":[{"port":80,"nodePort":30080}]}}`, name, address)
	}
	const addresses = "/apis/networking.k8s.io/v1/ipaddresses"
	etcd.OnTxn("/registry/services/specs/default/loser", rival(t, s, "POST", services, service("winner", "10.0.0.5")))
	s.Expect("POST "+services, service("loser", "10.0.0.6"), 422, "provided port is already allocated")
	s.Expect("GET "+addresses, "", 200, "10.0.0.5", `"name":"winner"`, "!10.0.0.6")
	if claim, err := s.Etcd.Get(t.Context(), "/minikube-api/claims/nodeports/30080"); err != nil || string(claim.Kvs[0].Value) != "default/winner" {
		t.Fatalf("the claim is %v, %v", claim, err)
	}

	s.Expect("MERGE "+services+"/winner", "{metadata: {finalizers: [a.b/c]}, spec: {type: ClusterIP}}", 200)
	wantNodePorts(t, s, 0)
	s.Expect("DELETE "+services+"/winner", "", 200)
	s.Expect("GET "+addresses+"/10.0.0.5", "", 200)
	s.Expect("MERGE "+services+"/winner", "metadata: {finalizers: null}", 200)
	s.Expect("GET "+addresses+"/10.0.0.5", "", 404)
}

func TestAServiceMayHoldEveryNodePort(t *testing.T) {
	s, _ := start(t)
	s.Create(services, nodePortService("some", 130))
	wantNodePorts(t, s, 130)
	if got := s.Do("POST", services, nodePortService("rest", 2768-130)); got.Code != 201 {
		t.Fatalf("got %d %.300s", got.Code, got.Body)
	}
	wantNodePorts(t, s, 2768)
	s.Await("GET "+services+"/rest?resourceVersion=0", 200)
	s.Expect("POST "+services, nodePortService("more", 1), 500, "range is full")
	if err := s.Client.CoreV1().Services("default").Delete(t.Context(), "rest", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	wantNodePorts(t, s, 130)
}

func TestTwoEvictionsCannotBothHaveTheLastDisruption(t *testing.T) {
	s, etcd := start(t)
	const pods, budgets = "/api/v1/namespaces/default/pods", "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
	for _, name := range []string{"a", "b"} {
		s.Create(pods, "{metadata: {name: "+name+"}, spec: {nodeName: node, containers: [{name: c, image: i}]}}")
		s.Expect("MERGE "+pods+"/"+name+"/status", "status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}", 200)
	}
	s.Create(budgets, "{metadata: {name: a}, spec: {minAvailable: 1, selector: {}}}")
	s.Expect("MERGE "+budgets+"/a/status", "status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}", 200)

	etcd.OnTxn("/registry/pods/default/a", rival(t, s, "POST", pods+"/b/eviction", `{"metadata":{"name":"b"}}`))
	s.Expect("POST "+pods+"/a/eviction", "metadata: {name: a}", 429, "disruption budget")
	s.Expect("GET "+pods+"/a", "", 200, "!deletionTimestamp")
}

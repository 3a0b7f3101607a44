package main

import "testing"

func TestTheCommandsOfOlderGuidesSayWhatToDo(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.expect("etcdctl --write-out table snapshot status backup.db", 1, "minikube-api etcdutl snapshot status")
	s.expect("etcdctl snapshot --data-dir=new restore backup.db", 1, "minikube-api etcdutl snapshot restore", "up --restore")
	s.expect("etcdctl put snapshot status", 1, "no cluster is running")
	s.expect("kubectl convert -f old.yaml --output-version apps/v1", 1, "is a plugin", "--dry-run=server")
}

func TestEtcdutlReadsAndRestoresASnapshot(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	script := `kubectl create configmap note && etcdctl snapshot save backup.db &&
		minikube-api etcdutl snapshot status backup.db -w table &&
		minikube-api etcdutl snapshot restore backup.db --data-dir new`
	if output, status := s.run("exec", "--members=1", "--nodes=0", "--controllers=none", "sh", "-c", script); status != 0 {
		t.Fatal(output)
	}
	s.expect("exec --members 1 --nodes 0 --controllers none --restore new/member/snap/db kubectl get configmap note", 0, "note")
}

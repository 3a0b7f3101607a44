package main

import "testing"

func TestNodeCommands(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.up("--members", "1", "--nodes", "1", "--profile", "quick")
	s.expect("kubectl run web --image nginx --port 80 --expose", 0)
	s.expect("kubectl wait endpoints/web --for jsonpath={.subsets[0].addresses[0].ip}", 0)
	s.expect("container crash pod/web", 0, "web crashed")
	s.expect("container list -o json", 0, `"restarts": 1`)
	s.expect("kubectl logs web --previous", 0, "exited with code 137")
	s.expect("container crash web -n shop", 1, `no node is running a Pod "web" in the namespace "shop"`)

	s.expect("manager stop leader", 0, "killed")
	s.expect("manager list", 0, "dead")
	s.expect("manager resume all", 1, "no manager is frozen")
	s.expect("node stop node-1", 0, "node-1 stopped")
	s.expect("node list", 0, "node-1   stopped   0")
	s.expect("request web --count 2", 1, "REQUESTS", "\n2 ")
	s.expect("request nowhere", 1, "no such host")
}

func TestDrainWaitsForTheBudget(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.up("--members", "1", "--nodes", "2")
	s.expect("kubectl create deployment web --image nginx --replicas 2", 0)
	s.expect("kubectl create pdb web --selector app=web --min-available 1", 0)
	s.expect("kubectl wait pdb/web --for jsonpath={.status.currentHealthy}=2", 0)
	s.expect("kubectl cordon node-2", 0)
	s.expect("kubectl drain node-1", 0, "node/node-1 drained")
	s.expect("kubectl drain node-2 --timeout 1s", 1, "disruption budget")
}

func TestElect(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.up("--members", "1", "--nodes", "0", "--controllers", "none")
	s.start("alice gained the Lease default/demo", "elect", "demo", "--identity", "alice")
	s.expect("kubectl get lease demo", 0, "alice")
	s.expect("elect demo", 1, "--identity is required")
	s.expect("elect demo --identity bob -n nowhere", 1, `namespaces "nowhere" not found`)
	s.expect("elect demo --identity bob --as nobody", 1, "forbidden")
	s.expect("elect demo --identity bob --duration 1500ms", 1, "whole number of seconds")
}

package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestTraceFollowsAWriteToItsPod(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	_, greeting := s.up("--members", "1", "--nodes", "1")
	address := regexp.MustCompile(`Dashboard: (http://127\.0\.0\.1:\d+/\w+/)\n`).FindStringSubmatch(greeting)
	if address == nil {
		t.Fatalf("up does not say where the dashboard is:\n%s", greeting)
	}
	response, err := http.Get(address[1])
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("the dashboard answers %s", response.Status)
	}

	s.expect("kubectl create deployment web --image nginx", 0)
	s.start("update deployments/status default/web", "trace", "--follow", "--tail", "0")
	s.start("sees ADDED /registry/pods/default/web-", "trace", "--follow", "--tail", "0", "--match", "pods/default")
	s.expect("trace deployment/web", 0, "admin create deployments default/web", "deployment-controller create replicasets")
	if output := s.expect("trace --tail 0", 0, "manager-1 takes the Lease"); strings.Contains(output, "patch leases kube-node-lease/node-1 (") {
		t.Errorf("renewals are shown unasked:\n%s", output)
	}
	s.expect("trace --all --tail 0 -o json", 0, `"routine":true`)
	s.expect("trace 999999", 1, "no write at revision 999999")
	s.expect("trace 5 --follow", 1, "not for one write")
}

func TestRunOffersTheDashboard(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("short.md", "---\ntitle: Short\nmembers: 1\n---\n```console\n$ echo hello\nhello\n```\n")
	s.expect("run short.md --dashboard", 0, "Dashboard: http://127.0.0.1:", "Enter runs the command")
	s.expect("run short.md short.md --dashboard", 1, "--dashboard takes one lesson")
}

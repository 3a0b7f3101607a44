package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

func (s *session) expectNoFiles() {
	s.t.Helper()
	for _, folder := range []string{s.home, s.tmp} {
		if files, err := os.ReadDir(folder); err != nil || len(files) > 0 {
			s.t.Errorf("files are left: %v, %v", files, err)
		}
	}
}

func (s *session) save(name, text string) string {
	path := filepath.Join(s.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// exported returns a variable's value from the greeting of up.
func exported(greeting, name string) string {
	return strings.Trim(regexp.MustCompile("export " + name + "=(.*)").FindStringSubmatch(greeting)[1], "'")
}

func TestExecGivesAScriptTheToolsAndReturnsItsStatus(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	output, status := s.run("exec", "--nodes", "2", "--", "sh", "-ec", `
		kubectl create configmap note
		kubectl get nodes -o name
		etcdctl get --keys-only /registry/configmaps/default/note
		etcdctl --endpoints "$ETCDCTL_ENDPOINTS" del /registry/configmaps/default/note
		etcdctl snapshot save "$MINIKUBE_API_CLUSTER/backup" >/dev/null 2>&1
		exit 7`)
	if want := "configmap/note created\nnode/node-1\nnode/node-2\n/registry/configmaps/default/note\n\n1\n"; output != want || status != 7 {
		t.Errorf("exec exits with %d and prints:\n%s\nwant 7 and:\n%s", status, output, want)
	}
	s.expect("exec --members 1 kubectl version", 0, "Client Version: v1.", "Server Version: v1.")
	s.expect("exec --members 1 -- no-such-program", 127, "no-such-program: command not found")
	s.expectNoFiles()
}

func TestSignalsStopEverything(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		s := newSession(t)
		up, _ := s.up()
		// The script uses the cluster on its way out.
		script, _ := s.start("ready", "exec", "--", "sh", "-c", `trap 'kubectl get namespaces && exit 9' INT TERM; echo ready; while sleep 0.05; do :; done`)
		for command, want := range map[*exec.Cmd]int{up: 0, script: 9} {
			_ = command.Process.Signal(signal)
			if _ = command.Wait(); command.ProcessState.ExitCode() != want {
				t.Errorf("after %v, %s ends with %v, want status %d", signal, command.Args[1], command.ProcessState, want)
			}
		}
		s.expectNoFiles()
	}
}

func TestCommandsFindTheClusterThatUpStarted(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.expect("apiserver list", 1, "no cluster is running")
	first, _ := s.up("--members", "1", "--apiservers", "2")
	s.expect("apiserver list", 0, "apiserver-2")

	_, greeting := s.up("--members", "1", "--apiservers", "3")
	s.expect("apiserver list", 1, "2 clusters are running")
	chosen := *s
	chosen.env = append(slices.Clone(s.env), "MINIKUBE_API_CLUSTER="+exported(greeting, "MINIKUBE_API_CLUSTER"))
	chosen.expect("apiserver list", 0, "apiserver-3")

	_ = first.Process.Kill()
	_ = first.Wait()
	s.expect("apiserver list", 0, "apiserver-3")
}

func TestTheUsersOwnSettingsAreNeverFollowed(t *testing.T) {
	t.Parallel()
	production := httptest.NewUnstartedServer(http.NotFoundHandler())
	production.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the user's own cluster was dialled") }
	production.Start()
	defer production.Close()

	s := newSession(t)
	kubeconfig := fmt.Sprintf(`{current-context: p, contexts: [{name: p, context: {cluster: p}}], clusters: [{name: p, cluster: {server: %q}}]}`, production.URL)
	path := s.save(".kube/config", kubeconfig)
	s.save(".kube/kuberc", "not: [even, yaml")
	s.env = append(s.env, "KUBECONFIG="+path, "KUBERNETES_MASTER="+production.URL, "ETCDCTL_ENDPOINTS="+production.URL, "ETCDCTL_USER=root:secret")

	s.expect("kubectl get pods", 1, "no cluster is running")
	s.expect("etcdctl get help", 1, "no cluster is running")
	s.expect("kubectl create configmap offline --dry-run=client -o name", 0, "configmap/offline")
	s.expect("etcdctl version", 0, "etcdctl version: 3.")
	if environment := s.expect("exec --members 1 -- env", 0, "KUBECONFIG="); strings.Contains(environment, production.URL) || strings.Contains(environment, "secret") {
		t.Errorf("exec passes the user's settings on:\n%s", environment)
	}
	s.up("--members", "1")
	s.expect("kubectl config set-context --current --namespace kube-system", 0)
	s.expect("kubectl get namespaces", 0, "kube-system")
	s.expect("etcdctl get /registry/namespaces/default --keys-only", 0, "/registry/namespaces/default")

	files, _ := os.ReadDir(filepath.Dir(path))
	if after, _ := os.ReadFile(path); string(after) != kubeconfig || len(files) != 2 {
		t.Errorf("the user's .kube has changed: %v\n%s", files, after)
	}
}

func TestBadArgumentsNameTheirCause(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	for line, phrase := range map[string]string{
		"up --members 0":                     `"--members" flag: want a whole number`,
		"up --members 4":                     "1, 3 or 5",
		"up --controllers deployment,cron":   `no controller is called "cron"`,
		"up --isolation vm":                  "want goroutine or process",
		"up --quota-backend-bytes lots":      "want a size",
		"up --members 1 --listen 6443":       "missing port",
		"up --etcd-cafile absent.pem":        "absent.pem",
		"exec":                               "name a command",
		"apiserver explode":                  `unknown command "explode"`,
		"ver":                                `unknown command "ver"`,
		"up --controllers \x1b[2J --\x1b[2J": `--\x1b[2J`,
	} {
		s.expect(line, 1, phrase)
	}
	s.expectNoFiles()
}

func TestFaultsAndAPIServersFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.up("--members", "1", "--nodes", "0", "--controllers", "none", "--apiservers", "2")
	s.expect("fault add --verb create", 1, "the fault does nothing")
	s.expect("fault add --verb create --resource configmaps --after-commit --times 2", 0, "fault 1 added")
	s.expect("kubectl create configmap note", 1, "504 Gateway Timeout")
	s.expect("fault list", 0, "verb=create resource=configmaps   commit, answer 504   1/2")
	s.expect("fault log --user admin --verb create", 0, "default/note   504 (fault)")
	s.expect("fault remove 1", 0, "requests struck: 1")
	s.expect("fault remove 1", 1, "there is no fault 1")

	s.expect("apiserver freeze apiserver-2", 0, "apiserver-2 frozen")
	s.expect("kubectl delete configmap note", 0)
	s.expect("kubectl --context apiserver-2 get --raw /api/v1/configmaps?resourceVersion=0", 0, `"name":"note"`)
	s.expect("apiserver kill apiserver-1", 0, "apiserver-1 killed")
	s.expect("apiserver list", 0, "apiserver-1   killed", "apiserver-2   frozen")
	s.expect("kubectl get configmap note", 1, "not found")
}

// The etcd is another cluster's, behind a proxy that insists on a client certificate.
func TestAnExistingEtcdIsReachedOverTLS(t *testing.T) {
	t.Parallel()
	owner := simtest.New(t, sim.Config{Members: 1})
	authority := serving.NewAuthority()
	server, _ := authority.Server()
	client, _ := authority.Client("apiserver")
	pair, _ := server.Pair()
	proxy, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{
		Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: authority.Pool, NextProtos: []string{"h2"},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	go relay(proxy, strings.TrimPrefix(owner.EtcdEndpoints()[0], "http://"))

	s := newSession(t)
	s.save("ca.pem", string(authority.PEM))
	s.save("cert.pem", string(client.Certificate))
	s.save("key.pem", string(client.Key))
	s.up("--etcd-servers", "https://"+proxy.Addr().String(), "--etcd-cafile", "ca.pem", "--etcd-certfile", "cert.pem", "--etcd-keyfile", "key.pem",
		"--nodes", "0", "--controllers", "none")
	s.expect("kubectl get nodes", 0, "node-3")
	s.expect("etcdctl get /registry/minions --prefix --keys-only", 0, "node-3")
}

func relay(listener net.Listener, target string) {
	pipe := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(to, from)
	}
	for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
		if far, err := net.Dial("tcp", target); err == nil {
			go pipe(near, far)
			go pipe(far, near)
		}
	}
}

// BenchmarkExecTrue times the program as it is installed, since the test binary has more to initialize.
func BenchmarkExecTrue(b *testing.B) {
	program := filepath.Join(b.TempDir(), "minikube-api")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	for b.Loop() {
		if output, err := exec.Command(program, "exec", "--", "true").CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
	}
}

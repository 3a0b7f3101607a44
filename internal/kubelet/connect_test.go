package kubelet_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/httpstream" //nolint:staticcheck // client-go's dialers are of this type.
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/transport/spdy"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestExecAndAttach(t *testing.T) {
	c := newCluster(t, sim.Quick)
	c.Create(pod("box", "busybox", "", ""), pod("broken", "App", "", ""))
	c.awaitReady("box")
	c.Await("pods/broken", waiting, "InvalidImageName")
	large := strings.Repeat("0123456789\n", 30_000)
	for name, over := range map[string]protocol{"websocket": overWebSocket, "spdy": overSPDY} {
		expect := func(got, want string) {
			t.Helper()
			if !strings.Contains(got, want) {
				t.Errorf("over %s: %.200q, want %.200q", name, got, want)
			}
		}
		run := func(pod string, stdin io.Reader, command ...string) string {
			return c.stream(t.Context(), over, c.execURL(pod, stdin != nil, command...), stdin)
		}
		expect(run("box", nil, "sh", "-c", "echo err >&2; hostname; exit 7"), "box\nerr\ncommand terminated with exit code 7")
		expect(run("box", strings.NewReader(large), "cat"), large)
		expect(run("box", nil, "bash"), "executable file not found in $PATH\ncommand terminated with exit code 126")
		expect(run("broken", nil, "ls"), "it is waiting: InvalidImageName")

		c.Create(pod(name, "busybox", "restartPolicy: Never", "stdin: true, stdinOnce: true, "+script("echo early; read x; echo got $x; cat")))
		c.awaitReady(name)
		attach := c.connection(name, "attach").VersionedParams(&corev1.PodAttachOptions{Stdin: true, Stdout: true, Stderr: true}, scheme.ParameterCodec)
		expect(c.stream(t.Context(), over, attach.URL(), strings.NewReader("it\n")), "early\ngot it\n")
		c.Await("pods/"+name, phase, "Succeeded")
	}
}

func TestAnExecEndsWithItsClient(t *testing.T) {
	c := newCluster(t, sim.Quick)
	c.Create(pod("box", "busybox", "", ""))
	c.awaitReady("box")
	for _, over := range []protocol{overWebSocket, overSPDY} {
		ctx, hangUp := context.WithCancel(t.Context())
		done := make(chan string)
		go func() { done <- c.stream(ctx, over, c.execURL("box", false, "sleep", "4242"), nil) }()
		const count = "echo [$(ps | grep -c 'sleep 424[2]')]"
		c.awaitShell("box", count, "[1]")
		hangUp()
		<-done
		c.awaitShell("box", count, "[0]")
	}
}

func TestExecNeedsPermission(t *testing.T) {
	c := newCluster(t, sim.Quick)
	c.Create(pod("box", "busybox", "", ""))
	c.awaitReady("box")
	config := c.RESTConfig()
	config.Impersonate.UserName = "ada"
	executor, err := overSPDY(config, c.execURL("box", false, "true"))
	c.Must(err)
	err = executor.StreamWithContext(t.Context(), remotecommand.StreamOptions{Stdout: io.Discard})
	if err == nil || !strings.Contains(err.Error(), `cannot create resource "pods/exec"`) {
		t.Errorf("the error is %v", err)
	}
}

func TestPortForwardAndProxy(t *testing.T) {
	c := newCluster(t, sim.Realistic, "endpointslice")
	c.Create(pod("web", "nginx", "", ""), clustertest.Service("web"))
	c.awaitReady("web")
	const page = "Welcome to nginx!"
	at := c.connection("web", "portforward").URL()
	transport, upgrader, err := spdy.RoundTripperFor(c.RESTConfig())
	c.Must(err)
	tunnel, err := portforward.NewSPDYOverWebsocketDialer(at, c.RESTConfig())
	c.Must(err)
	for _, dialer := range []httpstream.Dialer{tunnel, spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, at)} {
		stop, ready, done := make(chan struct{}), make(chan struct{}), make(chan error)
		forwarder, err := portforward.NewOnAddresses(dialer, []string{"127.0.0.1"}, []string{"0:80"}, stop, ready, nil, nil)
		c.Must(err)
		go func() { done <- forwarder.ForwardPorts() }()
		select {
		case <-ready:
		case err := <-done:
			t.Fatal(err)
		}
		ports, err := forwarder.GetPorts()
		c.Must(err)
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		for range 3 {
			response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/", ports[0].Local))
			c.Must(err)
			body, err := io.ReadAll(response.Body)
			if _ = response.Body.Close(); err != nil || !strings.Contains(string(body), page) {
				t.Errorf("the page is %q, with the error %v", body, err)
			}
		}
		close(stop)
		c.Must(<-done)
	}

	for path, want := range map[string]string{
		"pods/web/proxy/":                  page,
		"services/web:80/proxy/index.html": page,
		"pods/web:81/proxy/":               "nothing listens on port 81",
		"services/web:81/proxy/":           "has no port 81",
	} {
		c.awaitText(want, func(ctx context.Context) string {
			body, _ := c.Client.CoreV1().RESTClient().Get().RequestURI("/api/v1/namespaces/default/" + path).DoRaw(ctx)
			return string(body)
		})
	}
}

package kubelet_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	phase     = "{.status.phase}"
	readiness = `{.status.conditions[?(@.type=="Ready")].status}`
	waiting   = "{..state.waiting.reason}"
)

type cluster struct {
	*clustertest.Cluster
	t *testing.T
}

// newCluster has two nodes, and only the named controllers.
func newCluster(t *testing.T, profile sim.Profile, controllers ...string) cluster {
	t.Parallel()
	return cluster{clustertest.New(t, sim.Config{Nodes: 2, Profile: profile, Controllers: append([]string{}, controllers...)}), t}
}

// pod is a manifest for node-1, labelled app=NAME. The other arguments are more fields, in YAML's flow style.
func pod(name, image, spec, container string) string {
	manifest := clustertest.Pod(name, "labels: {app: "+name+"}", "nodeName: node-1, "+spec, container)
	return strings.Replace(manifest, "app:1", image, 1)
}

// script is the field that has a container run a shell script.
func script(text string) string { return fmt.Sprintf("command: [sh, -c, %q]", text) }

func configMap(name, data string) string {
	return clustertest.Object("v1", "ConfigMap", name, "data: {"+data+"}")
}

func (c cluster) awaitReady(pods ...string) {
	c.t.Helper()
	for _, name := range pods {
		c.Await("pods/"+name, readiness, "True")
	}
}

// awaitText waits for a text to contain a phrase.
func (c cluster) awaitText(phrase string, get func(context.Context) string) {
	c.t.Helper()
	simtest.WaitFor(c.t, phrase, func(ctx context.Context) (string, error) {
		if text := get(ctx); !strings.Contains(text, phrase) {
			return text, nil
		}
		return phrase, nil
	})
}

func (c cluster) awaitEvent(phrase string) {
	c.t.Helper()
	c.awaitText(phrase, func(context.Context) string {
		return c.Get("events", `{range .items[*]}{.reason}: {.message}{"\n"}{end}`)
	})
}

func (c cluster) log(pod, container string) string {
	text, _ := c.Client.CoreV1().Pods("default").GetLogs(pod, &corev1.PodLogOptions{Container: container}).DoRaw(c.t.Context())
	return string(text)
}

func (c cluster) connection(pod, subresource string) *rest.Request {
	return c.Client.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name(pod).SubResource(subresource)
}

type protocol func(*rest.Config, *url.URL) (remotecommand.Executor, error)

func overWebSocket(config *rest.Config, at *url.URL) (remotecommand.Executor, error) {
	return remotecommand.NewWebSocketExecutor(config, http.MethodGet, at.String())
}

func overSPDY(config *rest.Config, at *url.URL) (remotecommand.Executor, error) {
	return remotecommand.NewSPDYExecutor(config, http.MethodPost, at)
}

// stream returns the output of an exec or an attach, followed by any error.
func (c cluster) stream(ctx context.Context, over protocol, at *url.URL, stdin io.Reader) string {
	executor, err := over(c.RESTConfig(), at)
	c.Must(err)
	var stdout, stderr strings.Builder
	if err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: &stdout, Stderr: &stderr}); err != nil {
		if ctx.Err() != nil {
			return err.Error() // The output may still be being written.
		}
		return stdout.String() + stderr.String() + err.Error()
	}
	return stdout.String() + stderr.String()
}

func (c cluster) execURL(pod string, stdin bool, command ...string) *url.URL {
	options := &corev1.PodExecOptions{Command: command, Stdin: stdin, Stdout: true, Stderr: true}
	return c.connection(pod, "exec").VersionedParams(options, scheme.ParameterCodec).URL()
}

// awaitShell repeats a script in a Pod until its output contains a phrase.
func (c cluster) awaitShell(pod, text, phrase string) {
	c.t.Helper()
	c.awaitText(phrase, func(ctx context.Context) string {
		return c.stream(ctx, overWebSocket, c.execURL(pod, false, "sh", "-c", text), nil)
	})
}

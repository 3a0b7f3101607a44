package admission

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// Connect admits a request that opens a stream to a Pod, a Service or a node. It has no body, so webhooks and
// policies are shown its query in place of an object. Reading a log is an ordinary get, and is not admitted.
// It returns the options as they were shown, which are the only ones that may be acted on.
func (c *Chain) Connect(ctx context.Context, kind *kinds.Kind, query url.Values) (runtime.Object, error) {
	info, _ := request.RequestInfoFrom(ctx)
	options := connectionOptions(kind, info, query)
	if options == nil {
		return nil, nil
	}
	r := &Request{
		Operation: admissionv1.Connect, Kind: kind, Subresource: info.Subresource, Namespace: info.Namespace, Name: info.Name,
		connection: withType(options, corev1.SchemeGroupVersion),
	}
	if err := c.Mutate(ctx, r); err != nil {
		return nil, err
	}
	return options, c.Validate(ctx, r)
}

func connectionOptions(kind *kinds.Kind, info *request.RequestInfo, query url.Values) runtime.Object {
	on := func(name string) bool {
		value, _ := strconv.ParseBool(query.Get(name))
		return value
	}
	path := strings.Join(append([]string{""}, info.Parts[3:]...), "/")
	switch kind.Resource + "/" + info.Subresource {
	case "pods/exec":
		return &corev1.PodExecOptions{
			Stdin: on("stdin"), Stdout: on("stdout"), Stderr: on("stderr"), TTY: on("tty"), Container: query.Get("container"), Command: query["command"],
		}
	case "pods/attach":
		return &corev1.PodAttachOptions{Stdin: on("stdin"), Stdout: on("stdout"), Stderr: on("stderr"), TTY: on("tty"), Container: query.Get("container")}
	case "pods/portforward":
		options := &corev1.PodPortForwardOptions{}
		for text := range strings.SplitSeq(strings.Join(query["ports"], ","), ",") {
			if port, err := strconv.ParseUint(text, 10, 16); err == nil {
				options.Ports = append(options.Ports, int32(port))
			}
		}
		return options
	case "pods/proxy":
		return &corev1.PodProxyOptions{Path: path}
	case "services/proxy":
		return &corev1.ServiceProxyOptions{Path: path}
	case "nodes/proxy":
		return &corev1.NodeProxyOptions{Path: path}
	}
	return nil
}

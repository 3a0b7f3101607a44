package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/minikubeapi/minikube-api/internal/audit"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// connections are the subresources for which a real API server would call a node or a Pod.
var connections = map[schema.GroupResource][]string{
	{Resource: "pods"}:     {"attach", "exec", "log", "portforward", "proxy"},
	{Resource: "nodes"}:    {"proxy"},
	{Resource: "services"}: {"proxy"},
}

func (a *api) connect(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	item, err := a.Verbs.Get(r.Context(), t, "")
	switch {
	case err != nil:
		return err
	case t.Subresource != "log":
		return apierrors.NewBadRequest(t.Subresource + " is not possible here: containers and nodes are simulated, " +
			"so there is no process to run a command in and no port to connect to")
	}
	pod := item.Object().(*corev1.Pod)
	options, err := logOptions(r.URL.Query(), pod)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	if pod.Spec.NodeName == "" {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if a.PodLogs == nil {
		return apierrors.NewBadRequest("this cluster has no simulated nodes, so its Pods have no logs")
	}
	w.Header().Set("Content-Type", "text/plain")
	if err := a.PodLogs(r.Context(), pod, options, flushing{w}); audit.From(r.Context()).Code == 0 {
		return err
	}
	return nil
}

// flushing sends each line of a log as it comes.
type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.ResponseWriter).Flush()
}

func logOptions(query url.Values, pod *corev1.Pod) (*corev1.PodLogOptions, error) {
	options := &corev1.PodLogOptions{Container: query.Get("container")}
	for name, flag := range map[string]*bool{"follow": &options.Follow, "previous": &options.Previous, "timestamps": &options.Timestamps} {
		*flag, _ = strconv.ParseBool(query.Get(name))
	}
	for name, number := range map[string]**int64{"sinceSeconds": &options.SinceSeconds, "tailLines": &options.TailLines, "limitBytes": &options.LimitBytes} {
		if !query.Has(name) {
			continue
		}
		n, err := strconv.ParseUint(query.Get(name), 10, 63)
		if err != nil {
			return nil, fmt.Errorf("%s is %q, and must be a whole number", name, query.Get(name))
		}
		*number = new(int64(n))
	}
	if query.Has("sinceTime") {
		options.SinceTime = &metav1.Time{}
		if err := options.SinceTime.UnmarshalQueryParameter(query.Get("sinceTime")); err != nil {
			return nil, fmt.Errorf("sinceTime: %w", err)
		}
	}
	var names []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, container.Name)
	}
	switch {
	case options.Container == "" && len(pod.Spec.Containers) == 1:
		options.Container = pod.Spec.Containers[0].Name
	case options.Container == "":
		return nil, fmt.Errorf("a container name must be specified for pod %s, choose one of: [%s]", pod.Name, strings.Join(names, " "))
	case !slices.Contains(names, options.Container):
		return nil, fmt.Errorf("container %s is not valid for pod %s", options.Container, pod.Name)
	}
	return options, nil
}

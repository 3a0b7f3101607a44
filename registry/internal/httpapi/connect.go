package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// connections are the subresources for which the API server calls a node or a Pod.
var connections = map[schema.GroupResource][]string{
	{Resource: "pods"}:     {"attach", "exec", "log", "portforward", "proxy"},
	{Resource: "nodes"}:    {"proxy"},
	{Resource: "services"}: {"proxy"},
}

// connect checks a request for a node, and then hands it over. What flows afterwards is no business of the API's.
func (a *api) connect(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	options, err := a.Verbs.Admission.Connect(r.Context(), t.Kind, r.URL.Query())
	if err != nil {
		return err
	}
	if _, name, _, valid := utilnet.SplitSchemeNamePort(t.Name); valid && t.Subresource == "proxy" {
		t.Name = name
	}
	item, err := a.Verbs.Get(r.Context(), t, "")
	if err != nil {
		return err
	}
	pod, _ := item.Object().(*corev1.Pod)
	switch o := options.(type) {
	case nil:
		return a.log(w, r, pod)
	case *corev1.PodAttachOptions:
		o.Container, err = chooseContainer(pod, o.Container)
	case *corev1.PodExecOptions:
		if o.Container, err = chooseContainer(pod, o.Container); len(o.Command) == 0 {
			err = errors.New("exec needs a command")
		}
	}
	switch {
	case err != nil:
		return apierrors.NewBadRequest(err.Error())
	case a.Connect == nil:
		return apierrors.NewBadRequest(t.Subresource + " is not possible here: this cluster has no simulated nodes")
	}
	return a.Connect(w, r, item.Object(), options)
}

// chooseContainer checks a container's name, which may be left out if the Pod has only one.
func chooseContainer(pod *corev1.Pod, name string) (string, error) {
	var names []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, container.Name)
	}
	for _, container := range pod.Spec.EphemeralContainers {
		names = append(names, container.Name)
	}
	switch {
	case name == "" && len(pod.Spec.Containers) == 1:
		return pod.Spec.Containers[0].Name, nil
	case name == "":
		return "", fmt.Errorf("a container name must be specified for pod %s, choose one of: [%s]", pod.Name, strings.Join(names, " "))
	case !slices.Contains(names, name):
		return "", fmt.Errorf("container %s is not valid for pod %s", name, pod.Name)
	}
	return name, nil
}

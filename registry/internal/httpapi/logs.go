package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

func (a *api) log(w http.ResponseWriter, r *http.Request, pod *corev1.Pod) error {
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

func logOptions(query url.Values, pod *corev1.Pod) (options *corev1.PodLogOptions, err error) {
	options = &corev1.PodLogOptions{}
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
	options.Container, err = chooseContainer(pod, query.Get("container"))
	return options, err
}

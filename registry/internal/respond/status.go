package respond

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/minikubeapi/minikube-api/internal/audit"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// StatusType is the kind and apiVersion of every Status.
var StatusType = metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}

// Failure returns an error that package apierrors has no constructor for.
func Failure(code int32, reason metav1.StatusReason, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

// timedOut is what Kubernetes says when etcd has no quorum. Programs look for it to decide on a retry.
const timedOut = "etcdserver: request timed out: "

// Status says what an error means to a client.
func Status(err error) *metav1.Status {
	var known apierrors.APIStatus
	switch {
	case errors.Is(err, store.ErrOutcomeUnknown), errors.Is(err, context.DeadlineExceeded):
		// There must be no Retry-After here, or client-go would send the write again.
		known = Failure(http.StatusGatewayTimeout, metav1.StatusReasonTimeout, err.Error())
	case errors.Is(err, store.ErrNoQuorum), errors.Is(err, store.ErrBehind):
		known = apierrors.NewServiceUnavailable(err.Error())
	case !errors.As(err, &known):
		known = Failure(http.StatusInternalServerError, metav1.StatusReasonUnknown, err.Error())
	}
	status := known.Status()
	status.TypeMeta, status.Status = StatusType, metav1.StatusFailure
	if errors.Is(err, store.ErrNoQuorum) || errors.Is(err, store.ErrOutcomeUnknown) {
		status.Message = timedOut + status.Message
	}
	if status.Code < 100 || status.Code > 599 { // A webhook may have chosen it.
		status.Code = http.StatusInternalServerError
	}
	return &status
}

// Error answers with the Status of an error.
func Error(w http.ResponseWriter, r *http.Request, err error) {
	status := Status(err)
	audit.Explain(r.Context(), status.Message)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	if table, _ := Negotiate(r, Offer{Shapes: []string{AsTable}}); table.As.Kind == AsTable { // A person is reading.
		status.Message = strings.TrimPrefix(status.Message, timedOut)
	}
	format, err := Negotiate(r, Offer{})
	if err != nil {
		format = Format{MediaType: runtime.ContentTypeJSON}
	}
	_ = format.Object(w, int(status.Code), status) // A Status can always be encoded.
}

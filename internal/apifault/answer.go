package apifault

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fail answers with the Status that an API server would send for a code.
func Fail(w http.ResponseWriter, code int, retryAfter time.Duration, message string) {
	seconds := int(math.Ceil(retryAfter.Seconds()))
	status := apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "", seconds, false).ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	status.Message = message
	if seconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status)
}

// Withheld is an answer that the client may never see.
type Withheld struct {
	bytes.Buffer
	Code   int
	header http.Header
}

// Withhold has a request carried out, and keeps its answer.
func Withhold(handler http.Handler, r *http.Request) *Withheld {
	answer := &Withheld{Code: http.StatusOK, header: http.Header{}}
	handler.ServeHTTP(answer, r)
	return answer
}

func (a *Withheld) Header() http.Header  { return a.header }
func (a *Withheld) WriteHeader(code int) { a.Code = code }

// Succeeded reports whether the code is one of success.
func (a *Withheld) Succeeded() bool { return a.Code < http.StatusMultipleChoices }

// Send lets the client have the answer after all.
func (a *Withheld) Send(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(a.Code)
	_, _ = a.WriteTo(w)
}

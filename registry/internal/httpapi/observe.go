package httpapi

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

// Warnings travel as headers, which clients take only so much of.
const maxWarnings, maxWarningLength = 32, 1024

// An exchange is a ResponseWriter that remembers what became of its request.
type exchange struct {
	http.ResponseWriter
	*audit.Record
	client context.Context // ends when the client hangs up

	mu       sync.Mutex // a collection is deleted by several goroutines
	warnings []string
}

// observe keeps the record of each request, and counts it.
func (a *api) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, record := audit.Begin(r.Context(), a.Name)
		e := &exchange{ResponseWriter: w, Record: record, client: ctx}
		next.ServeHTTP(e, r.WithContext(warning.WithWarningRecorder(ctx, e)))
		record.Answer(0)

		counted := *infoOf(r)
		if r.Header.Get("Content-Type") == string(types.ApplyYAMLPatchType) {
			counted.Verb = "apply"
		}
		a.Metrics.Observe(&counted, strings.Contains(r.URL.RawQuery, "dryRun="), record.Code, time.Since(record.Time))
		record.Narrate(ctx, a.Logger, r.Header)
	})
}

// AddWarning keeps each text once, though a write that is planned again says it again.
func (e *exchange) AddWarning(_, text string) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), maxWarningLength)])
	e.mu.Lock()
	defer e.mu.Unlock()
	if text != "" && len(e.warnings) < maxWarnings && !slices.Contains(e.warnings, text) {
		e.warnings = append(e.warnings, text)
	}
}

func (e *exchange) WriteHeader(code int) {
	e.mu.Lock()
	for _, text := range e.warnings {
		if header, err := utilnet.NewWarningHeader(299, "", text); err == nil {
			e.Header().Add("Warning", header)
		}
	}
	e.mu.Unlock()
	if code == http.StatusInternalServerError && e.client.Err() != nil {
		e.Answer(0) // What failed was the client's leaving.
	}
	e.Answer(code)
	e.ResponseWriter.WriteHeader(code)
}

func (e *exchange) Write(data []byte) (int, error) {
	if e.Code == 0 {
		e.WriteHeader(http.StatusOK)
	}
	return e.ResponseWriter.Write(data)
}

func (e *exchange) FlushError() error {
	if e.Code == 0 {
		e.WriteHeader(http.StatusOK)
	}
	return http.NewResponseController(e.ResponseWriter).Flush()
}

// Hijack is how a request goes on in another protocol, such as WebSocket.
func (e *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	connection, buffers, err := http.NewResponseController(e.ResponseWriter).Hijack()
	if err == nil {
		e.Answer(http.StatusSwitchingProtocols)
	}
	return connection, buffers, err
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"
)

// Warnings travel as headers, which clients take only so much of.
const maxWarnings, maxWarningLength = 32, 1024

// An exchange is a ResponseWriter that remembers what became of its request.
type exchange struct {
	http.ResponseWriter
	code     int
	revision int64 // that the request wrote

	mu       sync.Mutex // a collection is deleted by several goroutines
	warnings []string
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

// observe counts each request, and tells the timeline of it.
func (a *api) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, started := &exchange{ResponseWriter: w}, time.Now()
		ctx := warning.WithWarningRecorder(context.WithValue(r.Context(), exchangeKey{}, e), e)
		next.ServeHTTP(e, r.WithContext(ctx))

		info, took := infoOf(r), time.Since(started)
		counted := *info
		if r.Header.Get("Content-Type") == string(types.ApplyYAMLPatchType) {
			counted.Verb = "apply"
		}
		a.Metrics.Observe(&counted, strings.Contains(r.URL.RawQuery, "dryRun="), e.code, took)
		if !info.IsResourceRequest || !a.Logger.Enabled(ctx, slog.LevelDebug) {
			return
		}
		user, _ := request.UserFrom(ctx)
		cause, _ := strconv.ParseInt(r.Header.Get("X-Caused-By"), 10, 64)
		reconcile, _ := strconv.ParseInt(r.Header.Get("X-Reconcile"), 10, 64)
		a.Logger.DebugContext(ctx, "request", "server", a.Name, "user", user.GetName(), "verb", info.Verb,
			"group", info.APIGroup, "resource", info.Resource, "subresource", info.Subresource,
			"namespace", info.Namespace, "name", info.Name, "code", e.code, "revision", e.revision, "took", took,
			"cause", cause, "reconcile", reconcile)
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
	e.code = code
	e.ResponseWriter.WriteHeader(code)
}

func (e *exchange) Write(data []byte) (int, error) {
	if e.code == 0 {
		e.WriteHeader(http.StatusOK)
	}
	return e.ResponseWriter.Write(data)
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

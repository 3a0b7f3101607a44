package serving

import (
	"log/slog"
	"net/http"
	"runtime/debug"
)

// LogPanics tells the logger of each panic in a handler, with its stack. The response then breaks, as it would have.
func LogPanics(logger *slog.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			recovered := recover()
			if recovered == nil {
				return
			}
			if recovered != any(http.ErrAbortHandler) {
				logger.Error("panic", "in", r.Method+" "+r.URL.Path, "value", recovered, "stack", string(debug.Stack()))
			}
			panic(http.ErrAbortHandler)
		}()
		next.ServeHTTP(w, r)
	})
}

package envtest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
)

func TestRequestsAreHeldOnlyWhileSomebodyWatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer, err := newPacer("5ms")
		if err != nil {
			t.Fatal(err)
		}
		// send returns when a request was carried out, and when it was answered.
		send := func(ctx context.Context, method, verb string) (served, answered time.Duration) {
			start := time.Now()
			ctx = request.WithRequestInfo(ctx, &request.RequestInfo{IsResourceRequest: true, Verb: verb})
			pacer.intercept(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
				if served = time.Since(start); verb == "watch" {
					<-ctx.Done()
				}
			})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, method, "/", nil))
			return served, time.Since(start)
		}
		expect := func(method, verb string, wantServed, wantAnswered time.Duration) {
			t.Helper()
			if served, answered := send(t.Context(), method, verb); served != wantServed || answered != wantAnswered {
				t.Errorf("a %s is served after %v and answered after %v, want %v and %v", verb, served, answered, wantServed, wantAnswered)
			}
		}
		watching, stop := context.WithCancel(t.Context())
		go send(watching, http.MethodGet, "watch")
		synctest.Wait()
		expect(http.MethodPost, "create", 0, 5*time.Millisecond)
		expect(http.MethodGet, "get", 5*time.Millisecond, 5*time.Millisecond)
		stop()
		synctest.Wait()
		expect(http.MethodPost, "create", 0, 0)
		expect(http.MethodGet, "get", 0, 0)
	})
}

func TestABadLatencyIsRefused(t *testing.T) {
	for _, setting := range []string{"3", "-1ms", "1h", "soon"} {
		if _, err := newPacer(setting); err == nil {
			t.Errorf("%s is taken", setting)
		}
	}
}

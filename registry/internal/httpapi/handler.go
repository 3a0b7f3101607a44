package httpapi

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	goruntime "runtime"

	"github.com/gorilla/mux"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/openapi"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/usage"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// Config is what a handler serves. Only Usage, PodLogs, Connect and Intercept may be nil.
type Config struct {
	Verbs     *verbs.Verbs
	Metrics   *metrics.Metrics
	Usage     *usage.Server
	Name      string
	Logger    *slog.Logger
	PodLogs   func(context.Context, *corev1.Pod, *corev1.PodLogOptions, io.Writer) error
	Connect   func(w http.ResponseWriter, r *http.Request, target, options runtime.Object) error
	Intercept func(http.Handler) http.Handler
}

type api struct {
	Config
	documents openapi.Documents
}

// New returns the whole API.
func New(c Config) http.Handler {
	a := &api{Config: c}
	guard := c.Verbs.Guard
	handler := guard.Authorize(a.recoverPanics(a.routes()))
	if c.Intercept != nil {
		handler = c.Intercept(handler)
	}
	return withRequestInfo(guard.Authenticate(a.observe(guard.Throttle(handler))))
}

func (a *api) routes() http.Handler {
	// Without SkipClean a path such as /a/../b would be authorized as one thing and redirected to another.
	r := mux.NewRouter().SkipClean(true)
	r.MatcherFunc(a.isUsage).Handler(route(a.usage))
	r.MatcherFunc(isResource).Handler(route(a.resource))

	get := func(path string, serve route) {
		r.Handle(path+"{slash:/?}", serve).Methods(http.MethodGet, http.MethodHead)
	}
	get("/{root:apis?}", a.groups)
	get("/api/{version}", a.resources)
	get("/apis/{group}", a.group)
	get("/apis/{group}/{version}", a.resources)
	get("/openapi/v2", a.openAPIV2)
	get("/openapi/v3", a.openAPIIndex)
	get("/openapi/v3/api/{version}", a.openAPIDocument)
	get("/openapi/v3/apis/{group}/{version}", a.openAPIDocument)
	get("/{probe:healthz|livez|readyz}", a.health)
	get("/{probe:healthz|livez|readyz}/{check}", a.health)
	get("/version", serveVersion)
	get("/", a.index)
	r.HandleFunc(access.IssuerPath+"{slash:/?}", a.Verbs.Guard.ServeIssuer).Methods(http.MethodGet)
	r.HandleFunc(access.KeysPath+"{slash:/?}", a.Verbs.Guard.ServeKeys).Methods(http.MethodGet)
	r.Handle("/metrics", a.Metrics.Handler())

	r.NotFoundHandler = route(func(http.ResponseWriter, *http.Request) error { return errNoSuchPath })
	r.MethodNotAllowedHandler = route(func(http.ResponseWriter, *http.Request) error { return errMethod })
	return r
}

var (
	errNoSuchPath = bareFailure(http.StatusNotFound, metav1.StatusReasonNotFound, "the server could not find the requested resource")
	errMethod     = bareFailure(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed,
		"the server does not allow this method on the requested resource")
)

func bareFailure(code int32, reason metav1.StatusReason, message string) error {
	failure := respond.Failure(code, reason, message)
	failure.ErrStatus.Details = &metav1.StatusDetails{}
	return failure
}

// A route either answers or returns an error, which becomes a Status.
type route func(http.ResponseWriter, *http.Request) error

func (serve route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := serve(w, r); err != nil {
		respond.Error(w, r, err)
	}
}

func (a *api) recoverPanics(next http.Handler) http.Handler {
	return route(func(w http.ResponseWriter, r *http.Request) error {
		return a.Verbs.Recover(r.Method+" "+r.URL.Path, func() error {
			next.ServeHTTP(w, r)
			return nil
		})
	})
}

func (a *api) catalog() *kinds.Catalog { return a.Verbs.Catalog() }

var urls = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// withRequestInfo reads the URL once, so that authorization and routing cannot disagree on what it means.
func withRequestInfo(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reserveStack()
		info, err := urls.NewRequestInfo(r)
		if err != nil {
			respond.Error(w, r, apierrors.NewBadRequest(err.Error()))
			return
		}
		next.ServeHTTP(w, r.WithContext(request.WithRequestInfo(r.Context(), info)))
	})
}

func infoOf(r *http.Request) *request.RequestInfo {
	info, _ := request.RequestInfoFrom(r.Context())
	return info
}

func isResource(r *http.Request, _ *mux.RouteMatch) bool { return infoOf(r).IsResourceRequest }

func (a *api) isUsage(r *http.Request, _ *mux.RouteMatch) bool { return a.Usage.Serves(infoOf(r)) }

// reserveStack grows a request's stack while there is little on it to move. Doubling later costs a twentieth of a write.
//
//go:noinline
func reserveStack() {
	var room [20 << 10]byte
	goruntime.KeepAlive(&room)
}

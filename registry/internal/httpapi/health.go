package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/mux"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/minikubeapi/minikube-api/internal/kubeversion"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// probeTime outlasts an ordinary election.
const probeTime = 2500 * time.Millisecond

// health serves the three probes. Liveness leaves etcd out unless asked for it by name: to restart an API server
// would not bring quorum back.
func (a *api) health(w http.ResponseWriter, r *http.Request) error {
	probe, only := mux.Vars(r)["probe"], mux.Vars(r)["check"]
	checks := []string{"ping", "etcd"}
	if probe == "livez" && only == "" {
		checks = checks[:1]
	}
	if only != "" {
		if !slices.Contains(checks, only) {
			return errNoSuchPath
		}
		checks = []string{only}
	}
	var report strings.Builder
	code, verdict := http.StatusOK, "passed"
	for _, check := range checks {
		switch {
		case slices.Contains(r.URL.Query()["exclude"], check):
			fmt.Fprintf(&report, "[+]%s excluded: ok\n", check)
		case check == "etcd" && !a.hasQuorum(r.Context()):
			fmt.Fprintf(&report, "[-]%s failed: %v\n", check, store.ErrNoQuorum)
			code, verdict = http.StatusInternalServerError, "failed"
		default:
			fmt.Fprintf(&report, "[+]%s ok\n", check)
		}
	}
	text := "ok"
	if code != http.StatusOK || r.URL.Query().Has("verbose") {
		text = fmt.Sprintf("%s%s check %s\n", &report, probe, verdict)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(code)
	_, _ = io.WriteString(w, text)
	return nil
}

func (a *api) hasQuorum(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	_, err := a.Verbs.Store.Confirm(ctx)
	return err == nil
}

var major, minor = strconv.Itoa(kubeversion.Major), strconv.Itoa(kubeversion.Minor)

// serverVersion is the release of Kubernetes whose behaviour this server follows.
var serverVersion = version.Info{
	Major: major, Minor: minor, GitVersion: kubeversion.String() + "+minikube-api",
	EmulationMajor: major, EmulationMinor: minor, MinCompatibilityMajor: major, MinCompatibilityMinor: strconv.Itoa(kubeversion.Minor - 1),
	GoVersion: goruntime.Version(), Compiler: goruntime.Compiler, Platform: goruntime.GOOS + "/" + goruntime.GOARCH,
}

func serveVersion(w http.ResponseWriter, _ *http.Request) error { return answerJSON(w, serverVersion) }

// answerJSON sends a value that is no API object, and so has no other encoding.
func answerJSON(w http.ResponseWriter, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return respond.Format{MediaType: runtime.ContentTypeJSON, Pretty: true}.Write(w, http.StatusOK, data)
}

package dashboard

import (
	"crypto/tls"
	"embed"
	"io/fs"
	"net/http"
	"sync/atomic"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
	"github.com/minikubeapi/minikube-api/sim"
)

//go:embed page
var files embed.FS

// policy lets the page load only its own files, and makes the browser refuse to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Dashboard answers the page's questions.
type Dashboard struct {
	control  control.Client // for the members' logs, which package sim does not export
	cluster  *sim.Cluster
	timeline *trace.Timeline
	mirror   *mirror
	lesson   atomic.Pointer[Lesson]
}

// Offer serves the page at the server's PageURL. The TLS settings are for an existing etcd, and may be nil.
func Offer(s *control.Server, cluster *sim.Cluster, timeline *trace.Timeline, etcdTLS *tls.Config) *Dashboard {
	d := &Dashboard{control: s.Client(), cluster: cluster, timeline: timeline, mirror: &mirror{tls: etcdTLS}}
	s.Mount("GET /", http.HandlerFunc(servePage))
	control.Handle(s, "dashboard/overview", d.overview)
	control.Handle(s, "dashboard/keys", d.keys)
	control.Handle(s, "dashboard/object", d.object)
	control.Handle(s, "dashboard/scale", d.scale)
	control.Handle(s, "dashboard/example", d.example)
	control.Handle(s, "dashboard/lab", runLab)
	return d
}

// Close stops following etcd.
func (d *Dashboard) Close() error {
	d.mirror.close()
	return nil
}

func servePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-store")
	page, _ := fs.Sub(files, "page") // The only error is a malformed name.
	http.FileServerFS(page).ServeHTTP(w, r)
}

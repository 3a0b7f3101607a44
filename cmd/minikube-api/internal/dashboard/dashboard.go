package dashboard

import (
	"context"
	"crypto/tls"
	"embed"
	"io/fs"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
	"github.com/minikubeapi/minikube-api/raftlab"
	"github.com/minikubeapi/minikube-api/sim"
)

//go:embed page
var files embed.FS

// policy lets the page load only its own files, and makes the browser refuse to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Dashboard answers the page's questions, and carries on what the page has asked for, whatever becomes of it.
type Dashboard struct {
	cluster  *sim.Cluster
	timeline *trace.Timeline
	mirror   *mirror
	wishes   wishes
	recorder recorder
	traffic  atomic.Pointer[flow]

	lesson atomic.Pointer[Lesson]
	lab    atomic.Pointer[raftlab.State] // the lesson's
	stage  atomic.Pointer[chaos.Stage]

	starting sync.Mutex // so that no task starts once open has ended
	open     context.Context
	close    context.CancelFunc
	tasks    sync.WaitGroup
}

// Offer serves the page at the server's PageURL. With no cluster, that has only a lesson and the Raft lab. The TLS
// settings are for an existing etcd, and may be nil.
func Offer(s *control.Server, cluster *sim.Cluster, timeline *trace.Timeline, etcdTLS *tls.Config) *Dashboard {
	d := &Dashboard{cluster: cluster, timeline: timeline, mirror: &mirror{tls: etcdTLS}, wishes: wishes{byKey: map[string]*wish{}}}
	d.open, d.close = context.WithCancel(context.Background())
	s.Mount("GET /", http.HandlerFunc(servePage))
	s.Mount("GET /presence", http.HandlerFunc(d.attend))
	control.Handle(s, "dashboard/overview", d.show)
	control.Handle(s, "dashboard/save", func(ctx context.Context, _ struct{}) (string, error) { return d.Replay(ctx) })
	control.Handle(s, "dashboard/lab", runLab)
	control.Handle(s, "dashboard/lab/follow", d.followLab)
	control.Handle(s, "chaos/pace", d.pace)
	if cluster != nil {
		control.Handle(s, "dashboard/keys", d.keys)
		control.Handle(s, "dashboard/object", d.object)
		control.Handle(s, "dashboard/pod", d.pod)
		control.Handle(s, "dashboard/scale", d.scale)
		control.Handle(s, "dashboard/traffic", d.sendRequests)
		control.Handle(s, "dashboard/example", d.example)
	}
	return d
}

// start runs a task that Close ends and waits for. It reports whether it was in time.
func (d *Dashboard) start(task func(context.Context)) bool {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.open.Err() == nil {
		d.tasks.Go(func() { task(d.open) })
	}
	return d.open.Err() == nil
}

// Close tells the open pages how it all ended, and stops following etcd.
func (d *Dashboard) Close() error {
	d.starting.Lock()
	d.close()
	d.starting.Unlock()
	d.tasks.Wait()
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

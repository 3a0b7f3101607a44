package dashboard

import (
	"context"
	"crypto/tls"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	appsv1 "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/control"
	"github.com/minikubeapi/minikube-api/internal/trace"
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

type scaling struct {
	Namespace, Name string
	Replicas        int32
}

// scale goes through the API like anybody's write, so it needs a quorum. A failure that may pass is no error, but
// a reason to try again.
func (d *Dashboard) scale(ctx context.Context, to scaling) (again string, _ error) {
	config := d.cluster.RESTConfig()
	config.UserAgent = "dashboard"
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return "", err
	}
	defer utilnet.CloseIdleConnectionsFor(client.Transport)
	apps, err := appsv1.NewForConfigAndClient(config, client)
	if err != nil {
		return "", err
	}
	var code int
	err = apps.RESTClient().Patch(types.MergePatchType).MaxRetries(0).
		Namespace(to.Namespace).Resource("deployments").Name(to.Name).SubResource("scale").
		Body(fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, to.Replicas)).Do(ctx).StatusCode(&code).Error()
	if _, unreachable := errors.AsType[*url.Error](err); unreachable || code >= 500 || code == http.StatusTooManyRequests {
		return err.Error(), nil
	}
	return "", err
}

const exampleManifest = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: nginx, image: nginx}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, labels: {app: web}}
spec: {selector: {app: web}, ports: [{port: 80}]}
`

// example gives an empty cluster something to show.
func (d *Dashboard) example(ctx context.Context, _ struct{}) (struct{}, error) {
	_, err := d.cluster.Apply(ctx, exampleManifest)
	return struct{}{}, err
}

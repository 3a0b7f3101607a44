package openapi

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/internal/kubeversion"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

var info = &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: kubeversion.String()}}

// Documents are those that one server has built. The zero value is ready to use.
type Documents struct {
	slots sync.Map // from a document's name to its *slot
}

// A slot has its own lock, so that the small documents need not wait while the large one is built.
type slot struct {
	mu    sync.Mutex
	kinds []*kinds.Kind // that it was built from
	data  []byte
	tag   string
}

// current returns a document and its ETag. A Kind never changes, so the same kinds mean the same document.
func (d *Documents) current(name string, served []*kinds.Kind, build func([]*kinds.Kind) ([]byte, error)) (data []byte, tag string, err error) {
	found, _ := d.slots.LoadOrStore(name, &slot{})
	s := found.(*slot)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.kinds, served) {
		if data, err = build(served); err != nil {
			return nil, "", err
		}
		s.kinds, s.data, s.tag = served, data, fmt.Sprintf(`"%x"`, sha256.Sum256(data))
	}
	return s.data, s.tag, nil
}

// Prune forgets the documents of the groups and versions that are no longer served.
func (d *Documents) Prune(catalog *kinds.Catalog) {
	for name, found := range d.slots.Range {
		if s := found.(*slot); s.mu.TryLock() { // One that is busy is wanted.
			if len(s.kinds) > 0 && !slices.ContainsFunc(s.kinds, func(kind *kinds.Kind) bool { return catalog.Find(kind.GVR()) != nil }) {
				d.slots.Delete(name)
			}
			s.mu.Unlock()
		}
	}
}

// send answers 304 to a client that has the document. kubectl asks at each apply, and mostly has.
func send(w http.ResponseWriter, r *http.Request, mediaType string, data []byte, tag string) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("ETag", tag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

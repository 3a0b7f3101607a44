package httpapi

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// A watch that names no timeout lasts from one to two times this. The spread keeps clients from all returning at once.
const watchTime = 30 * time.Minute

// watch is one response that does not end, with an event after each change.
func (a *api) watch(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	out, err := negotiate(r, t.Kind, respond.AsMetadata)
	if err != nil {
		return err
	}
	options, err := listOptions(r)
	if err != nil {
		return err
	}
	if t.Name != "" { // The old form of URL, /watch/…/NAME.
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", t.Name)
	}
	watcher, err := a.Verbs.Watch(r.Context(), t, options)
	if err != nil {
		return err
	}
	timeout := time.Duration(ptr.Deref(options.TimeoutSeconds, 0)) * time.Second
	if timeout <= 0 {
		timeout = watchTime + rand.N(watchTime)
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()

	s := &stream{output: out, socket: respond.WantsSocket(r)}
	run := func(ctx context.Context, flush func([]byte) error) {
		s.flush = flush
		// The status line has gone, so from here on a failure can only be an event.
		if err := a.Verbs.Recover("watch "+r.URL.Path, func() error { return watcher.Run(ctx, s.send) }); err != nil && ctx.Err() == nil {
			status, _ := out.Marshal(respond.Status(err)) // A Status can always be encoded.
			_ = flush(s.appendFrame(nil, watch.Error, status))
		}
	}
	if s.socket {
		out.Socket(ctx, w, r, run)
		return nil
	}
	w.Header().Set("Content-Type", s.contentType())
	w.WriteHeader(http.StatusOK)
	run(ctx, func(buf []byte) error {
		_, err := flushing{w}.Write(buf)
		return err
	})
	return nil
}

type stream struct {
	*output
	flush  func([]byte) error
	socket bool // over a WebSocket each event is a message of its own
}

func (s *stream) contentType() string {
	if s.Protobuf() {
		return s.MediaType + ";stream=watch"
	}
	return s.MediaType
}

var frames = sync.Pool{New: func() any { return new([]byte) }}

// send writes events that came together at one go, so a busy watch costs few packets.
func (s *stream) send(events []verbs.Event) (err error) {
	pooled := frames.Get().(*[]byte)
	buf := (*pooled)[:0]
	defer func() { *pooled = buf; frames.Put(pooled) }()
	var object []byte
	for _, event := range events {
		if event.Item != nil {
			object, err = s.appendItem(object[:0], event.Item)
		} else {
			object, err = s.appendBookmark(object[:0], event)
		}
		if err != nil {
			return err
		}
		s.headless = true
		if buf = s.appendFrame(buf, event.Type, object); len(buf) >= chunkSize || s.socket {
			if err := s.flush(buf); err != nil {
				return err
			}
			buf = buf[:0]
		}
	}
	return s.flush(buf)
}

// appendBookmark encodes an object with nothing in it but a resourceVersion.
func (s *stream) appendBookmark(buf []byte, event verbs.Event) ([]byte, error) {
	empty := s.kind.Codec.New()
	empty.SetResourceVersion(strconv.FormatInt(event.Revision, 10))
	if event.EndsInitial {
		empty.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	}
	if s.As.Kind == respond.AsTable {
		s.kind.Codec.Default(empty) // The columns are made for objects that have their defaults.
	}
	return s.appendObject(buf, empty)
}

// appendFrame marks where an event ends: by a new line in JSON, and in protobuf by its length beforehand.
func (s *stream) appendFrame(buf []byte, eventType watch.EventType, object []byte) []byte {
	if s.Protobuf() {
		event := metav1.WatchEvent{Type: string(eventType), Object: runtime.RawExtension{Raw: object}}
		size := event.Size()
		if !s.socket {
			buf = binary.BigEndian.AppendUint32(buf, uint32(size))
		}
		buf = slices.Grow(buf, size)[:len(buf)+size]
		_, _ = event.MarshalToSizedBuffer(buf) // It fills the end, which has the size that it asked for.
		return buf
	}
	buf = append(append(append(buf, `{"type":"`...), eventType...), `","object":`...)
	return append(append(buf, object...), "}\n"...)
}

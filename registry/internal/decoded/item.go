package decoded

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// metadataStart follows kind and apiVersion in the JSON of every built-in object.
var metadataStart = []byte(`"metadata":{`)

// Item is one object at one revision, in the version of its kind, ready to be sent.
type Item struct {
	Kind     *kinds.Kind
	Key      string
	Revision int64

	// json is complete for a custom kind. For a built-in one it lacks the resourceVersion, as etcd's
	// value does, and so can be the very same bytes; the resourceVersion belongs at json[split].
	json  []byte
	split int
	draft *draft // nil unless this server has just written it

	labels   lazy[labels.Set]
	fields   lazy[fields.Set]
	protobuf lazy[[]byte]
	shared   lazy[kinds.Object]
}

// lazy is a value that is kept once it has been worked out. Until then it costs one word, and most are never asked for.
type lazy[T any] struct{ value atomic.Pointer[T] }

func (l *lazy[T]) get(compute func() T) T {
	if l.value.Load() == nil {
		l.value.CompareAndSwap(nil, new(compute()))
	}
	return *l.value.Load()
}

// AppendJSON appends the object's JSON.
func (it *Item) AppendJSON(buf []byte) []byte {
	if it.Kind.Custom {
		return append(buf, it.json...)
	}
	return it.appendFromMetadata(append(buf, it.json[:it.split]...))
}

// AppendListJSON appends the object as an item of a list, where built-in ones have no kind or apiVersion.
func (it *Item) AppendListJSON(buf []byte) []byte {
	if it.Kind.Custom {
		return append(buf, it.json...)
	}
	return it.appendFromMetadata(append(append(buf, '{'), metadataStart...))
}

func (it *Item) appendFromMetadata(buf []byte) []byte {
	buf = strconv.AppendInt(append(buf, `"resourceVersion":"`...), it.Revision, 10)
	buf = append(buf, '"')
	if it.json[it.split] != '}' {
		buf = append(buf, ',')
	}
	return append(buf, it.json[it.split:]...)
}

// Object returns a copy that the caller may change.
func (it *Item) Object() kinds.Object {
	if it.draft != nil {
		return it.draft.object(it.Revision)
	}
	return it.decode(it.Kind.Codec.New())
}

// Metadata returns a copy of the metadata alone.
func (it *Item) Metadata() *metav1.PartialObjectMetadata {
	metadata := &metav1.PartialObjectMetadata{}
	it.decode(metadata)
	return metadata
}

func (it *Item) decode(into kinds.Object) kinds.Object {
	_ = utiljson.Unmarshal(it.json, into) // We encoded it ourselves, from this very type.
	into.SetResourceVersion(strconv.FormatInt(it.Revision, 10))
	return into
}

// Protobuf returns a built-in object's protobuf message, which the caller must not change.
func (it *Item) Protobuf() []byte {
	return it.protobuf.get(func() []byte {
		message, _ := it.Object().(kinds.Message).Marshal() // Generated code that cannot fail.
		return message
	})
}

// Labels returns what a label selector looks at.
func (it *Item) Labels() labels.Set {
	return it.labels.get(func() labels.Set { return it.Metadata().Labels })
}

// Fields returns what a field selector looks at, besides the name and namespace.
func (it *Item) Fields() fields.Set {
	return it.fields.get(func() fields.Set { return it.Kind.Fields(it.Object()) })
}

// encode fills the item from an object that is already in the kind's version.
func (it *Item) encode(obj kinds.Object, stored []byte) (err error) {
	obj.SetResourceVersion("")
	if it.Kind.Custom {
		obj.SetResourceVersion(strconv.FormatInt(it.Revision, 10))
	}
	if it.json, err = json.Marshal(obj); err != nil {
		return fmt.Errorf("encoding %s: %w", it.Key, err)
	}
	if bytes.Equal(it.json, stored) {
		it.json = stored // One copy in memory is enough.
	}
	it.split = bytes.Index(it.json, metadataStart) + len(metadataStart)
	return nil
}

// adopt takes a value that this server wrote as the item's JSON, if it is JSON, in the kind's own version.
func (it *Item) adopt(stored []byte) bool {
	head, _, found := bytes.Cut(stored, metadataStart)
	if !found || stored[0] != '{' || !bytes.Contains(head, []byte(`"`+it.Kind.GVK.GroupVersion().String()+`"`)) {
		return false
	}
	it.json, it.split = stored, len(head)+len(metadataStart)
	return true
}

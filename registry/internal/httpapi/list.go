package httpapi

import (
	"bytes"
	"encoding/json"
	"net/http"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// chunkSize is how much of a long answer is gathered before it is sent.
const chunkSize = 128 << 10

// chunks are reused, or each list would leave several times its size in garbage.
var chunks = sync.Pool{New: func() any { return new([2 * chunkSize]byte) }}

// list sends a list. In the objects' own shape it is put together from their bytes, and none is decoded.
func (o *output) list(w http.ResponseWriter, list *verbs.List) error {
	switch {
	case o.As.Kind == respond.AsTable:
		objects := make([]kinds.Object, len(list.Items))
		for i, item := range list.Items {
			objects[i] = item.Object()
		}
		table, err := o.table(objects, list.ListMeta)
		if err != nil {
			return err
		}
		return o.Object(w, http.StatusOK, table)
	case o.As.Kind == respond.AsMetadataList:
		metadata := &metav1.PartialObjectMetadataList{ListMeta: list.ListMeta, Items: make([]metav1.PartialObjectMetadata, len(list.Items))}
		metadata.SetGroupVersionKind(o.As)
		for i, item := range list.Items {
			metadata.Items[i] = *o.metadata(item.Metadata())
		}
		return o.Object(w, http.StatusOK, metadata)
	case o.Protobuf():
		return o.protobufList(w, list)
	}
	return o.jsonList(w, list)
}

func (o *output) jsonList(w http.ResponseWriter, list *verbs.List) error {
	head := &metav1.PartialObjectMetadataList{ListMeta: list.ListMeta, Items: []metav1.PartialObjectMetadata{}}
	head.SetGroupVersionKind(o.kind.GVK.GroupVersion().WithKind(o.kind.ListKind))
	empty, err := json.Marshal(head)
	if err != nil {
		return err
	}
	if o.kind.Custom && list.Continue == "" { // Kubernetes has this field, empty, only in lists of custom kinds.
		empty = bytes.Replace(empty, []byte(`"metadata":{`), []byte(`"metadata":{"continue":"",`), 1)
	}
	const tail = "]}"
	chunk := chunks.Get().(*[2 * chunkSize]byte)
	defer chunks.Put(chunk)
	buf := chunk[:0]
	buf = append(buf, empty[:len(empty)-len(tail)]...)
	w.Header().Set("Content-Type", o.MediaType)
	for i, item := range list.Items {
		if i > 0 {
			buf = append(buf, ',')
		}
		if buf = item.AppendListJSON(buf); len(buf) >= chunkSize && o.PlainJSON() {
			_, _ = w.Write(buf) // A client that has gone cannot be told.
			buf = buf[:0]
		}
	}
	if buf = append(buf, tail...); o.PlainJSON() {
		_, _ = w.Write(append(buf, '\n'))
		return nil
	}
	return o.Write(w, http.StatusOK, buf)
}

// protobufList relies on every list having its metadata in field 1 and its items in field 2.
func (o *output) protobufList(w http.ResponseWriter, list *verbs.List) error {
	listMeta, err := list.Marshal()
	if err != nil {
		return err
	}
	size := protowire.SizeBytes(len(listMeta)) + 1
	for _, item := range list.Items {
		size += protowire.SizeBytes(len(item.Protobuf())) + 1
	}
	message := protowire.AppendBytes(protowire.AppendTag(make([]byte, 0, size), 1, protowire.BytesType), listMeta)
	for _, item := range list.Items {
		message = protowire.AppendBytes(protowire.AppendTag(message, 2, protowire.BytesType), item.Protobuf())
	}
	return o.Write(w, http.StatusOK, respond.AppendEnvelope(nil, o.kind.GVK.GroupVersion().WithKind(o.kind.ListKind), message))
}

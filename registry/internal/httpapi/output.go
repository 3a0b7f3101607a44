package httpapi

import (
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

// An output writes the objects of one kind in the shape and encoding that a client asked for.
type output struct {
	respond.Format
	kind    *kinds.Kind
	clock   *clock.Clock
	include metav1.IncludeObjectPolicy // what a table's row holds besides its cells
	// headless leaves the columns out of a table. A watch sends them only once.
	headless bool
}

// negotiate offers the object itself, a table, and the given form of metadata.
func negotiate(r *http.Request, kind *kinds.Kind, metadata string) (*output, error) {
	offer := respond.Offer{Shapes: []string{metadata}, JSONOnly: kind.Custom, Stream: infoOf(r).Verb == "watch"}
	if !slices.Equal(kind.Verbs, []string{"create"}) { // A question has no columns.
		offer.Shapes = append(offer.Shapes, respond.AsTable)
	}
	format, err := respond.Negotiate(r, offer)
	out := &output{Format: format, kind: kind, clock: clock.From(r.Context())}
	if format.As.Kind != respond.AsTable {
		return out, err
	}
	switch out.include = metav1.IncludeObjectPolicy(r.URL.Query().Get("includeObject")); out.include {
	case "", metav1.IncludeMetadata, metav1.IncludeObject, metav1.IncludeNone:
		return out, nil
	}
	return nil, apierrors.NewBadRequest(fmt.Sprintf("includeObject is %q, and must be Metadata, Object or None", out.include))
}

func (o *output) object(w http.ResponseWriter, code int, obj kinds.Object) error {
	shaped, err := o.shape(obj)
	if err != nil {
		return err
	}
	return o.Object(w, code, shaped)
}

func (o *output) success(w http.ResponseWriter, code int, status *metav1.Status) error {
	status.TypeMeta, status.Status = respond.StatusType, metav1.StatusSuccess
	return o.Object(w, code, status)
}

// appendItem encodes an item. In its own shape that is only a copy of bytes which all readers share.
func (o *output) appendItem(buf []byte, item *decoded.Item) ([]byte, error) {
	switch {
	case o.As.Kind == respond.AsMetadata:
		return o.appendObject(buf, item.Metadata())
	case o.As.Kind == respond.AsTable:
		return o.appendObject(buf, item.Object())
	case o.Protobuf():
		return respond.AppendEnvelope(buf, o.kind.GVK, item.Protobuf()), nil
	}
	return item.AppendJSON(buf), nil
}

func (o *output) appendObject(buf []byte, obj kinds.Object) ([]byte, error) {
	shaped, err := o.shape(obj)
	if err != nil {
		return buf, err
	}
	data, err := o.Marshal(shaped)
	return append(buf, data...), err
}

func (o *output) shape(obj kinds.Object) (runtime.Object, error) {
	switch o.As.Kind {
	case respond.AsTable:
		return o.table([]kinds.Object{obj}, metav1.ListMeta{ResourceVersion: obj.GetResourceVersion()})
	case respond.AsMetadata:
		return o.metadata(obj), nil
	}
	return obj, nil
}

func (o *output) metadata(obj metav1.Object) *metav1.PartialObjectMetadata {
	metadata := meta.AsPartialObjectMetadata(obj)
	metadata.SetGroupVersionKind(o.As.GroupVersion().WithKind(respond.AsMetadata))
	return metadata
}

func (o *output) table(objects []kinds.Object, listMeta metav1.ListMeta) (*metav1.Table, error) {
	table, err := o.kind.Table(objects, o.clock.Now())
	if err != nil {
		return nil, err
	}
	table.SetGroupVersionKind(o.As)
	table.ListMeta = listMeta
	if o.headless {
		table.ColumnDefinitions = nil
	}
	for i, obj := range objects {
		switch o.include {
		case metav1.IncludeNone:
			table.Rows[i].Object.Object = nil
		case metav1.IncludeObject:
			table.Rows[i].Object.Object = obj
		default:
			table.Rows[i].Object.Object = o.metadata(obj)
		}
	}
	return table, nil
}

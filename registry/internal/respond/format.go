package respond

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/munnerz/goautoneg"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// The shapes that a client may ask for in place of the object.
const (
	AsTable        = "Table"
	AsMetadata     = "PartialObjectMetadata"
	AsMetadataList = "PartialObjectMetadataList"
	AsDiscovery    = "APIGroupDiscoveryList"
)

// Magic begins every protobuf body.
const Magic = "k8s\x00"

// Encodings are the media types of a whole object.
var Encodings = []string{runtime.ContentTypeJSON, runtime.ContentTypeYAML, runtime.ContentTypeProtobuf}

// Format is what a client and the server have agreed on.
type Format struct {
	MediaType string
	As        schema.GroupVersionKind // empty for the object itself
	Pretty    bool
}

// Offer is what the server can give for a request.
type Offer struct {
	Shapes   []string
	JSONOnly bool // the object itself has no protobuf form
	Stream   bool // YAML has no framing for a watch
}

// Negotiate picks the first format in the Accept header that is on offer.
func Negotiate(r *http.Request, offer Offer) (Format, error) {
	format := Format{MediaType: runtime.ContentTypeJSON, Pretty: !offer.Stream && wantsPretty(r)}
	accept := r.Header.Get("Accept")
	if accept == "" {
		return format, nil
	}
	for _, clause := range goautoneg.ParseAccept(accept) {
		format.As = schema.GroupVersionKind{Group: clause.Params["g"], Version: clause.Params["v"], Kind: clause.Params["as"]}
		format.MediaType = clause.Type + "/" + clause.SubType
		if format.MediaType == "*/*" || format.MediaType == "application/*" {
			format.MediaType = runtime.ContentTypeJSON
		}
		if offer.has(format) {
			return format, nil
		}
	}
	return Format{}, Failure(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable,
		"only the following media types are accepted: "+strings.Join(Encodings, ", "))
}

func (o Offer) has(f Format) bool {
	switch {
	case !slices.Contains(Encodings, f.MediaType), o.Stream && f.MediaType == runtime.ContentTypeYAML:
		return false
	case f.As.Empty():
		return !o.JSONOnly || !f.Protobuf()
	case !slices.Contains(o.Shapes, f.As.Kind), f.As.Kind == AsTable && f.Protobuf():
		return false
	case f.As.Kind == AsDiscovery:
		return f.As.Group == "apidiscovery.k8s.io" && f.As.Version == "v2"
	}
	return f.As.Group == metav1.GroupName && (f.As.Version == "v1" || f.As.Version == "v1beta1")
}

// wantsPretty is true for a client that asks, and for those that people read the output of.
func wantsPretty(r *http.Request) bool {
	if strings.Contains(r.URL.RawQuery, "pretty=") {
		pretty, _ := strconv.ParseBool(r.URL.Query().Get("pretty"))
		return pretty
	}
	agent := r.UserAgent()
	return strings.HasPrefix(agent, "curl") || strings.HasPrefix(agent, "Wget") || strings.HasPrefix(agent, "Mozilla")
}

// Protobuf reports whether the encoding is protobuf.
func (f Format) Protobuf() bool { return f.MediaType == runtime.ContentTypeProtobuf }

// PlainJSON reports whether compact JSON can be sent as it is.
func (f Format) PlainJSON() bool { return f.MediaType == runtime.ContentTypeJSON && !f.Pretty }

// Marshal returns an object as a protobuf envelope or as compact JSON, which is what Write takes.
func (f Format) Marshal(obj runtime.Object) ([]byte, error) {
	if !f.Protobuf() {
		return json.Marshal(obj)
	}
	typed, ok := obj.(interface{ Marshal() ([]byte, error) })
	if !ok {
		return nil, fmt.Errorf("%T has no protobuf form", obj)
	}
	message, err := typed.Marshal()
	return AppendEnvelope(nil, obj.GetObjectKind().GroupVersionKind(), message), err
}

// AppendEnvelope wraps a protobuf message, which does not say what it is, in a magic number and its kind.
func AppendEnvelope(buf []byte, gvk schema.GroupVersionKind, message []byte) []byte {
	unknown := runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}, Raw: message}
	size := unknown.Size()
	buf = append(slices.Grow(buf, len(Magic)+size), Magic...)
	buf = buf[:len(buf)+size]
	_, _ = unknown.MarshalToSizedBuffer(buf) // It fills the end, which has the size that it asked for.
	return buf
}

// Object sends an object.
func (f Format) Object(w http.ResponseWriter, code int, obj runtime.Object) error {
	data, err := f.Marshal(obj)
	if err != nil {
		return err
	}
	return f.Write(w, code, data)
}

// Write sends what Marshal made, as YAML or indented if the client wants that.
func (f Format) Write(w http.ResponseWriter, code int, data []byte) (err error) {
	switch {
	case f.MediaType == runtime.ContentTypeYAML:
		data, err = yaml.JSONToYAML(data)
	case f.Protobuf():
	case f.Pretty:
		var indented bytes.Buffer
		err = json.Indent(&indented, data, "", "  ")
		data = append(indented.Bytes(), '\n')
	default:
		data = append(data, '\n')
	}
	if err != nil {
		return err
	}
	contentType := f.MediaType
	if f.As.Kind == AsDiscovery { // This is how a client learns that it got the aggregated form.
		contentType += ";g=" + f.As.Group + ";v=" + f.As.Version + ";as=" + f.As.Kind
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(code)
	_, _ = w.Write(data) // A client that has gone cannot be told.
	return nil
}

package kinds

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Kubernetes stores built-in objects as protobuf. We store JSON, which a person can read with etcdctl and a
// client can be sent as it is. This file keeps clients from noticing.

// maxStoredJSON leaves room under etcd's limit of 1.5 MiB. Escapes can make JSON six times the size of protobuf.
const maxStoredJSON = 1 << 20

// Message is what every built-in object is, besides an Object.
type Message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Normalize takes the object through protobuf and back.
func (c *typedCodec) Normalize(obj Object) Object {
	normal := c.New()
	data, err := obj.(Message).Marshal()
	if err != nil || normal.(Message).Unmarshal(data) != nil {
		return obj // Store says what is wrong with it.
	}
	c.Default(normal)
	return normal
}

// Store falls back on protobuf for a large object, so that whatever fits in Kubernetes fits here.
func (c *typedCodec) Store(_ context.Context, obj Object) ([]byte, error) {
	gvk := c.versions[0].gvk
	obj = convert(obj, gvk.GroupVersion())
	data, err := json.Marshal(obj)
	if err != nil || len(data) <= maxStoredJSON {
		return data, err
	}
	envelope := runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}}
	if envelope.Raw, err = obj.(Message).Marshal(); err != nil {
		return nil, err
	}
	data, err = envelope.Marshal()
	return slices.Concat(protobufMagic, data), err
}

package decoded

import (
	"strconv"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// A draft is a built-in object as its writer had it, in protobuf. What has just been written is soon read, by its
// watchers and by the next write, and protobuf is several times quicker to decode than the JSON in etcd.
type draft struct {
	kind    *kinds.Kind
	message []byte
}

// Draft returns the memo to commit with an object that was encoded as the given value. It may be nil.
func Draft(kind *kinds.Kind, obj kinds.Object, value []byte) any {
	if kind.Custom || !(&Item{Kind: kind}).adopt(value) {
		return nil // What is read back has been through a conversion.
	}
	message, _ := obj.(kinds.Message).Marshal() // Generated code that cannot fail.
	return &draft{kind, message}
}

// draftIn returns nil if a memo has no draft of this kind.
func draftIn(memo any, kind *kinds.Kind) *draft {
	d, _ := memo.(*draft)
	if item, ok := memo.(*Item); ok {
		d = item.draft
	}
	if d == nil || d.kind != kind {
		return nil
	}
	return d
}

func (d *draft) object(revision int64) kinds.Object {
	obj := d.kind.Codec.New()
	_ = obj.(kinds.Message).Unmarshal(d.message) // We encoded it ourselves, from this very type.
	d.kind.Codec.Default(obj)
	obj.SetResourceVersion(strconv.FormatInt(revision, 10))
	return obj
}

package dashboard

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"k8s.io/client-go/kubernetes/scheme"
)

// A summary is what the mirror keeps of a key. It never changes once made.
type summary struct {
	key      string
	folder   string // the part of the key after /registry/, such as pods
	revision int64
	*fields  // nil but for the kinds that the overview shows
}

// fields are those that the overview needs, of all of its kinds at once.
type fields struct {
	Metadata struct {
		Namespace, Name   string
		DeletionTimestamp *string
		OwnerReferences   []struct{ Kind, Name string }
		Annotations       struct {
			Revision string `json:"deployment.kubernetes.io/revision"`
		}
	}
	Spec struct {
		Replicas int
		Template struct {
			Spec struct{ Containers []struct{ Image string } }
		}
		NodeName             string
		Selector             map[string]any
		HolderIdentity       string
		LeaseDurationSeconds int
		RenewTime            time.Time
	}
	Status struct {
		ReadyReplicas int
		Phase         string
		Conditions    []struct{ Type, Status, Message string }
	}
}

func summarize(kv *mvccpb.KeyValue) *summary {
	s := &summary{key: string(kv.Key), revision: kv.ModRevision}
	s.folder, _, _ = strings.Cut(strings.TrimPrefix(s.key, registryPrefix), "/")
	switch s.folder {
	case "deployments", "replicasets", "pods", "minions", "services", "leases":
		// Anybody can put anything in etcd. What is no object is in the browser, but not in the overview.
		if f := new(fields); json.Unmarshal(asJSON(kv.Value), f) == nil && f.Metadata.Name != "" {
			s.fields = f
		}
	}
	return s
}

// asJSON converts the protobuf that a real cluster stores, and returns any other value as it is.
func asJSON(value []byte) []byte {
	if bytes.HasPrefix(value, []byte("k8s\x00")) {
		if object, kind, err := scheme.Codecs.UniversalDeserializer().Decode(value, nil, nil); err == nil {
			object.GetObjectKind().SetGroupVersionKind(*kind)
			value, _ = json.Marshal(object) // A built-in type always has a JSON form.
		}
	}
	return value
}

// id names an object within its kind.
type id struct{ namespace, name string }

func (f *fields) id() id { return id{f.Metadata.Namespace, f.Metadata.Name} }

// owner returns the object's owner of a kind, or the zero id.
func (f *fields) owner(kind string) id {
	for _, owner := range f.Metadata.OwnerReferences {
		if owner.Kind == kind {
			return id{f.Metadata.Namespace, owner.Name}
		}
	}
	return id{}
}

func (f *fields) condition(name string) (status, message string) {
	for _, c := range f.Status.Conditions {
		if c.Type == name {
			return c.Status, c.Message
		}
	}
	return "", ""
}

package dashboard

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
)

// A summary is what the mirror keeps of a key. It never changes once made.
type summary struct {
	key      string
	folder   string // the part of the key after /registry/, such as pods
	revision int64
	*fields  // nil if it is no object
}

// A head is what every object has.
type head struct {
	Kind     string
	Metadata struct {
		Namespace, Name   string
		UID               types.UID
		DeletionTimestamp *string
		OwnerReferences   []metav1.OwnerReference
		Annotations       struct {
			Revision string  `json:"deployment.kubernetes.io/revision"`
			Mirror   *string `json:"kubernetes.io/config.mirror"`
		}
	}
}

// fields are those that the page needs, of all of its built-in kinds at once.
type fields struct {
	head
	Spec struct {
		Replicas    int
		Completions *int
		Schedule    string
		Suspend     bool
		Template    struct {
			Spec struct{ Containers []struct{ Image string } }
		}
		NodeName                   string
		InitContainers, Containers []struct{ Name string }
		Selector                   map[string]any
		HolderIdentity             string
		LeaseDurationSeconds       int
		RenewTime                  time.Time
	}
	Status struct {
		ReadyReplicas                       int
		DesiredNumberScheduled, NumberReady int
		Succeeded, Failed                   int
		Phase                               string
		Conditions                          []struct{ Type, Status, Message string }
	}
	eventFields
}

// workloadFolders hold the built-in kinds that make Pods.
var workloadFolders = []string{"deployments", "replicasets", "statefulsets", "daemonsets", "jobs", "cronjobs", "controllers"}

func (s *summary) isWorkload() bool {
	return s.fields != nil && slices.Contains(workloadFolders, s.folder)
}

func summarize(kv *mvccpb.KeyValue) *summary {
	s, f := &summary{key: string(kv.Key), revision: kv.ModRevision}, new(fields)
	s.folder = folderOf(s.key)
	// Any kind can own a workload, but only a known kind's fields have known types.
	var into any = &f.head
	if slices.Contains(workloadFolders, s.folder) || slices.Contains([]string{"pods", "minions", "services", "leases", "events"}, s.folder) {
		into = f
	}
	// Anybody can put anything in etcd. What is no object is in the browser, but not in the overview.
	if json.Unmarshal(asJSON(kv.Value), into) == nil && f.Metadata.Name != "" {
		s.fields = f
	}
	return s
}

func folderOf(key string) string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(key, registryPrefix), "/")
	return folder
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

// owner returns the UID of the object's controller, or else of its first owner.
func (f *fields) owner() types.UID {
	owners := f.Metadata.OwnerReferences
	if len(owners) == 0 {
		return ""
	}
	return owners[max(slices.IndexFunc(owners, func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller }), 0)].UID
}

// rollout is a ReplicaSet's revision of its Deployment, or 0.
func (f *fields) rollout() int {
	revision, _ := strconv.Atoi(f.Metadata.Annotations.Revision)
	return revision
}

func (f *fields) condition(name string) (status, message string) {
	for _, c := range f.Status.Conditions {
		if c.Type == name {
			return c.Status, c.Message
		}
	}
	return "", ""
}

package verbs

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// To track a map's keys takes the field manager quadratic time: Kubernetes spends 20 s on a ConfigMap of 200,000.
// But each key is stored twice, as itself and in managedFields, so it is soon known that the two cannot both fit.
const (
	maxStored = 3 << 19   // etcd's limit
	wideBody  = 256 << 10 // no smaller body has that many keys
)

// tooWideToTrack reports whether the keys that a write adds are, with the record of their owner, too large to store.
func (w *Write) tooWideToTrack(obj, old kinds.Object) bool {
	if len(w.Body) < wideBody || w.Kind.Custom { // A custom object's map may be owned whole.
		return false
	}
	after, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // After a failure nothing is counted.
	before, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(old)
	size := addedKeys(after, before, "data", "binaryData", "stringData")
	afterMetadata, _ := after["metadata"].(map[string]any)
	beforeMetadata, _ := before["metadata"].(map[string]any)
	return size+addedKeys(afterMetadata, beforeMetadata, "labels", "annotations") > maxStored
}

// addedKeys returns the fewest bytes that it takes to store the new keys of some maps, and who owns them.
func addedKeys(after, before map[string]any, names ...string) (size int) {
	for _, name := range names {
		now, _ := after[name].(map[string]any)
		was, _ := before[name].(map[string]any)
		for key := range now {
			if _, known := was[key]; !known {
				size += 2*len(key) + len(`"f:":{},`) + 4
			}
		}
	}
	return size
}

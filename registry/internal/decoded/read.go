package decoded

import (
	"context"
	"fmt"
	"strconv"

	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Decode returns an entry as an object that the caller may change.
func Decode(ctx context.Context, kind *kinds.Kind, entry *store.Entry) (kinds.Object, error) {
	obj, err := load(kind, entry)
	if err != nil {
		return nil, err
	}
	converted, err := kind.Codec.Convert(ctx, []kinds.Object{obj})
	if err != nil {
		return nil, err
	}
	return converted[0], nil
}

func load(kind *kinds.Kind, entry *store.Entry) (kinds.Object, error) {
	if d := draftIn(entry.Memo(), kind); d != nil {
		return d.object(entry.Revision), nil
	}
	obj, err := kind.Codec.Load(entry.Value)
	if err != nil {
		return nil, fmt.Errorf("the value at %q in etcd cannot be read as a %s (remove it with etcdctl del): %w",
			entry.Key, kind.GVK.Kind, err)
	}
	obj.SetResourceVersion(strconv.FormatInt(entry.Revision, 10))
	return obj, nil
}

// Read returns an entry as an item.
func Read(ctx context.Context, kind *kinds.Kind, entry *store.Entry) (*Item, error) {
	items, err := ReadAll(ctx, kind, []*store.Entry{entry})
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		_, err := load(kind, entry)
		return nil, err
	}
	return items[0], nil
}

// ReadAll returns entries as items, converting them in one call. A value that cannot be decoded is left
// out, with a warning, so that one bad key does not take its whole kind down.
func ReadAll(ctx context.Context, kind *kinds.Kind, entries []*store.Entry) ([]*Item, error) {
	items := make([]*Item, 0, len(entries))
	var loaded []kinds.Object
	var unfinished []*Item
	var sources []*store.Entry
	for _, entry := range entries {
		memo := entry.Memo()
		if item, _ := memo.(*Item); item != nil && item.Kind == kind && item.Revision == entry.Revision {
			items = append(items, item)
			continue
		}
		item := &Item{Kind: kind, Key: entry.Key, Revision: entry.Revision, draft: draftIn(memo, kind)}
		if entry.Own && !kind.Custom && item.adopt(entry.Value) {
			entry.SetMemo(item)
		} else if obj, err := load(kind, entry); err == nil {
			loaded, unfinished, sources = append(loaded, obj), append(unfinished, item), append(sources, entry)
		} else {
			warning.AddWarning(ctx, "", err.Error())
			continue
		}
		items = append(items, item)
	}
	if len(loaded) == 0 {
		return items, nil
	}
	converted, err := kind.Codec.Convert(ctx, loaded)
	if err != nil {
		return nil, err
	}
	for i, item := range unfinished {
		if err := item.encode(converted[i], sources[i].Value); err != nil {
			return nil, err
		}
		if !kind.Codec.Remote() {
			sources[i].SetMemo(item)
		}
	}
	return items, nil
}

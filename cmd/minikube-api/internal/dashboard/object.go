package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

const shownRevisions = 12

type objectQuery struct {
	Key    string
	At     int64 // the revision to look back from, or 0 for now
	Reveal bool  // a Secret's values
}

// A story is an object, and how it came to be so.
type story struct {
	Revisions []revision `json:"revisions"` // newest first; none if there never was such a key
	Text      []string   `json:"text"`      // of the newest that has a value
	Owners    []owner    `json:"owners"`
	Secret    bool       `json:"secret"`
	// Earlier is the At that goes on further back, or 0. Compacted is true if etcd has forgotten what came before.
	Earlier   int64 `json:"earlier"`
	Compacted bool  `json:"compacted"`
}

type revision struct {
	Revision int64    `json:"revision"`
	Writer   string   `json:"writer"` // if the timeline remembers
	Created  bool     `json:"created"`
	Deleted  bool     `json:"deleted"`
	Diff     []string `json:"diff"` // nil for a deletion, and if the revision before is not known
}

func (d *Dashboard) object(ctx context.Context, q objectQuery) (story, error) {
	s := story{Revisions: []revision{}, Text: []string{}, Owners: []owner{}, Secret: strings.HasPrefix(q.Key, registryPrefix+"secrets/")}
	if !strings.HasPrefix(q.Key, registryPrefix) {
		return s, fmt.Errorf("%q is not a key under %s", q.Key, registryPrefix)
	}
	_, client, err := d.connect(ctx)
	if err != nil {
		return s, err
	}
	versions, compacted, err := lookBack(ctx, client, q.Key, q.At, d.timeline.Deletions()[q.Key])
	if s.Compacted = compacted; err != nil || len(versions) == 0 {
		return s, err
	}
	documents := make([]*document, len(versions))
	numbers := make([]int64, len(versions))
	var previous *document
	for i, kv := range slices.Backward(versions) {
		if numbers[i] = kv.ModRevision; kv.Version > 0 {
			documents[i] = read(kv.Value, s.Secret && !q.Reveal, previous)
			s.Text, s.Owners = shorten(documents[i].lines), documents[i].owners
		}
		previous = documents[i]
	}
	writers := d.timeline.Writers(numbers)
	for i, kv := range versions[:min(len(versions), shownRevisions)] {
		r := revision{Revision: kv.ModRevision, Writer: writers[kv.ModRevision], Created: kv.Version == 1, Deleted: kv.Version == 0}
		if r.Created {
			r.Diff = diff(nil, documents[i].lines)
		} else if !r.Deleted && i+1 < len(versions) && documents[i+1] != nil {
			r.Diff = diff(documents[i+1].lines, documents[i].lines)
		}
		s.Revisions = append(s.Revisions, r)
	}
	if len(versions) > shownRevisions {
		s.Earlier = versions[shownRevisions].ModRevision
	}
	return s, nil
}

// lookBack returns a key's values, newest first, and one more than are shown, for the last to be compared with. Each
// knows the revision that wrote it, so the one before is whatever the key held a revision earlier. Where it held
// nothing, the way back is by its deletions, each of which is given as a value of version 0.
func lookBack(ctx context.Context, client *clientv3.Client, key string, at int64, deletions []int64) (versions []*mvccpb.KeyValue, compacted bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for absent := false; len(versions) <= shownRevisions; {
		var kv *mvccpb.KeyValue
		if !absent {
			answer, err := client.Get(ctx, key, clientv3.WithSerializable(), clientv3.WithRev(at))
			switch {
			case errors.Is(err, rpctypes.ErrCompacted):
				return versions, true, nil
			case err != nil:
				return nil, false, fmt.Errorf("reading %s from etcd: %w", key, err)
			case len(answer.Kvs) > 0:
				kv = answer.Kvs[0]
			}
			at = cmp.Or(at, answer.Header.Revision)
		}
		if kv == nil {
			earlier, _ := slices.BinarySearch(deletions, at+1)
			if earlier == 0 {
				break
			}
			kv = &mvccpb.KeyValue{ModRevision: deletions[earlier-1]}
		}
		versions, at, absent = append(versions, kv), kv.ModRevision-1, kv.Version == 1
	}
	return versions, false, nil
}

package dashboard

import (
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
	Revisions []revision `json:"revisions"` // newest first; none if there is no such key
	Text      []string   `json:"text"`      // of the newest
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
	Diff     []string `json:"diff"` // nil if the revision before is not known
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
	// One more is read than is shown, for the last to be compared with.
	versions, compacted, err := lookBack(ctx, client, q.Key, q.At, shownRevisions+1)
	if s.Compacted = compacted; err != nil || len(versions) == 0 {
		return s, err
	}
	documents := make([]*document, len(versions))
	numbers := make([]int64, len(versions))
	var previous *document
	for i, kv := range slices.Backward(versions) {
		documents[i], numbers[i] = read(kv.Value, s.Secret && !q.Reveal, previous), kv.ModRevision
		previous = documents[i]
	}
	s.Text, s.Owners = documents[0].lines, documents[0].owners
	writers := d.timeline.Writers(numbers)
	for i, kv := range versions[:min(len(versions), shownRevisions)] {
		r := revision{Revision: kv.ModRevision, Writer: writers[kv.ModRevision], Created: kv.Version == 1}
		if r.Created {
			r.Diff = diff(nil, documents[i].lines)
		} else if i+1 < len(versions) {
			r.Diff = diff(documents[i+1].lines, documents[i].lines)
		}
		s.Revisions = append(s.Revisions, r)
	}
	if len(versions) > shownRevisions {
		s.Earlier = versions[shownRevisions].ModRevision
	}
	return s, nil
}

// lookBack returns a key's values, newest first. Each knows the revision that wrote it, so the one before is
// whatever the key held a revision earlier.
func lookBack(ctx context.Context, client *clientv3.Client, key string, at int64, most int) (versions []*mvccpb.KeyValue, compacted bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for len(versions) < most {
		answer, err := client.Get(ctx, key, clientv3.WithSerializable(), clientv3.WithRev(at))
		switch {
		case errors.Is(err, rpctypes.ErrCompacted):
			return versions, true, nil
		case err != nil:
			return nil, false, fmt.Errorf("reading %s from etcd: %w", key, err)
		case len(answer.Kvs) == 0:
			return versions, false, nil
		}
		kv := answer.Kvs[0]
		if versions, at = append(versions, kv), kv.ModRevision-1; kv.Version == 1 {
			break
		}
	}
	return versions, false, nil
}

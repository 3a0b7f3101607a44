package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

const shownKeys = 200

type keyQuery struct {
	Folder string // such as pods, or empty for all
	Match  string
}

type listing struct {
	Loaded  bool        `json:"loaded"`
	Folders []folder    `json:"folders"` // with the keys that match in each, less the deleted
	Keys    []listedKey `json:"keys"`
	More    int         `json:"more"`
}

type folder struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

type listedKey struct {
	Key      string `json:"key"`
	Revision int64  `json:"revision"`
	Deleted  bool   `json:"deleted"`
}

func (d *Dashboard) keys(ctx context.Context, q keyQuery) (listing, error) {
	_, _, _ = d.connect(ctx) // With no member to follow, the mirror still has what it last saw.
	all, revision := d.mirror.all()
	l, counts := listing{Loaded: revision > 0, Folders: []folder{}, Keys: []listedKey{}}, map[string]int{}
	match := strings.ToLower(strings.Join(strings.Fields(q.Match), " "))
	var deleted []listedKey
	consider := func(into *[]listedKey, k listedKey, count int) {
		if in := folderOf(k.Key); match == "" || strings.Contains(fmt.Sprint(strings.ToLower(k.Key), " rev ", k.Revision), match) {
			if counts[in] += count; q.Folder == "" || q.Folder == in {
				*into = append(*into, k)
			}
		}
	}
	deletions := d.timeline.Deletions()
	for _, s := range all {
		consider(&l.Keys, listedKey{s.key, s.revision, false}, 1)
		delete(deletions, s.key)
	}
	for key, revisions := range deletions {
		if last := slices.Max(revisions); last <= revision {
			consider(&deleted, listedKey{key, last, true}, 0)
		}
	}
	for name, count := range counts {
		l.Folders = append(l.Folders, folder{name, count})
	}
	slices.SortFunc(l.Folders, func(a, b folder) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(l.Keys, func(a, b listedKey) int { return cmp.Compare(a.Key, b.Key) })
	slices.SortFunc(deleted, func(a, b listedKey) int {
		return cmp.Or(cmp.Compare(b.Revision, a.Revision), cmp.Compare(a.Key, b.Key))
	})
	l.Keys, l.More = first(append(l.Keys, deleted...), shownKeys)
	return l, nil
}

package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

const shownKeys = 200

type keyQuery struct {
	Folder string // such as pods, or empty for all
	Match  string
}

type listing struct {
	Folders []folder    `json:"folders"` // with the keys that match in each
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
}

func (d *Dashboard) keys(ctx context.Context, q keyQuery) (listing, error) {
	_, _, _ = d.connect(ctx) // With no member to follow, the mirror still has what it last saw.
	all, _ := d.mirror.all()
	l, counts, match := listing{Folders: []folder{}, Keys: []listedKey{}}, map[string]int{}, strings.ToLower(q.Match)
	for _, s := range all {
		if strings.Contains(strings.ToLower(s.key), match) {
			if counts[s.folder]++; q.Folder == "" || q.Folder == s.folder {
				l.Keys = append(l.Keys, listedKey{s.key, s.revision})
			}
		}
	}
	for name, count := range counts {
		l.Folders = append(l.Folders, folder{name, count})
	}
	slices.SortFunc(l.Folders, func(a, b folder) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(l.Keys, func(a, b listedKey) int { return cmp.Compare(a.Key, b.Key) })
	l.Keys, l.More = first(l.Keys, shownKeys)
	return l, nil
}

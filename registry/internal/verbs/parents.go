package verbs

import (
	"context"
	"slices"

	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// A parent is a new object's namespace or definition, as last seen. Admission has looked at it too, but a webhook
// may have taken seconds since. Kubernetes waits 5 s before it empties a parent, and hopes; here it guards the commit.
type parent struct {
	kinds.Parent
	entry *store.Entry
}

type parents []parent

func (v *Verbs) parentsOf(r *admission.Request) (all parents) {
	for _, p := range []*kinds.Parent{v.Admission.Namespace(r), r.Kind.DefinedBy} {
		if p != nil {
			all = append(all, parent{Parent: *p, entry: v.Store.Cached(p.Kind.Key("", p.Name))})
		}
	}
	return all
}

// guards refuses the object of this name, or returns the operations that hold its parents to what was checked.
func (ps parents) guards(ctx context.Context, st *store.Store, name string) (ops []store.Op, err error) {
	for _, p := range ps {
		key := p.Kind.Key("", p.Name)
		if p.entry == nil { // Another server may have only just made it.
			if p.entry, err = st.Get(ctx, key); err != nil {
				return nil, err
			}
		}
		if err := p.Check(decoded.Shared(p.Kind, p.entry), name); err != nil {
			return nil, err
		}
		ops = append(ops, store.Op{Key: key, Revision: revisionOf(p.entry), GuardOnly: true})
	}
	return ops, nil
}

// refresh reports whether a conflict was over a parent, and then takes its new state from there. The next try
// thus waits for no cache and repeats no stage, and is quicker than the writer that got in its way.
func (ps parents) refresh(conflict *store.Conflict) bool {
	i := slices.IndexFunc(ps, func(p parent) bool { return p.Kind.Key("", p.Name) == conflict.Key })
	if i >= 0 {
		ps[i].entry = conflict.Current
	}
	return i >= 0
}

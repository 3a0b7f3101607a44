package gc

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Before an owner loses its finalizer, the server must say what its dependents are. That takes a list of every
// kind in the namespace, which would be quadratic if each owner made its own. So one census serves all who asked.

// censusKind stands for the kind in the key of a namespace's census.
const censusKind = "(census)"

// An inquiry is one owner's wish to know its dependents.
type inquiry struct {
	owner      item
	wake       func()
	dependents []item
}

type inquiries struct {
	mu       sync.Mutex
	open     map[string]map[loop.Key]inquiry // by namespace
	answered sync.Map                        // by the owner's key, until its next reconcile
}

// inquire has the owner woken with the answer of a census that is yet to begin.
func (g *collector) inquire(ctx context.Context, owner item) {
	g.inquiries.add(owner.GetNamespace(), map[loop.Key]inquiry{owner.key(): {owner: owner, wake: func() { g.Wake(ctx, owner.key()) }}})
	g.Wake(ctx, loop.Key{Namespace: censusKind, Name: owner.GetNamespace()})
}

func (all *inquiries) add(namespace string, more map[loop.Key]inquiry) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open[namespace] == nil {
		all.open[namespace] = map[loop.Key]inquiry{}
	}
	maps.Copy(all.open[namespace], more)
}

func (all *inquiries) take(namespace string) map[loop.Key]inquiry {
	all.mu.Lock()
	defer all.mu.Unlock()
	defer delete(all.open, namespace)
	return all.open[namespace]
}

func (all *inquiries) takeAnswer(key loop.Key) *inquiry {
	found, _ := all.answered.LoadAndDelete(key)
	answer, _ := found.(*inquiry)
	return answer
}

func (g *collector) census(ctx context.Context, key loop.Key) error {
	asked := g.inquiries.take(key.Name)
	if len(asked) == 0 {
		return nil
	}
	all, err := g.listAll(ctx, key.Name)
	if err != nil {
		g.inquiries.add(key.Name, asked)
		return err
	}
	g.Rest(key, listingCost*len(all))
	byOwner := map[types.UID][]item{}
	for _, obj := range all {
		for _, ref := range obj.GetOwnerReferences() {
			byOwner[ref.UID] = append(byOwner[ref.UID], obj)
		}
	}
	for owner, answer := range asked {
		// An object may name the same owner twice.
		answer.dependents = slices.Compact(byOwner[answer.owner.GetUID()])
		g.inquiries.answered.Store(owner, &answer)
		answer.wake()
	}
	return nil
}

// listAll takes no namespace to mean the whole cluster. For a custom kind that does not answer, the cache has to do.
func (g *collector) listAll(ctx context.Context, namespace string) ([]item, error) {
	kinds := objects.Where(g.kinds.Load().served(), func(kind *watchedKind) bool { return kind.namespaced || namespace == "" })
	found := make([][]item, len(kinds))
	var lists errgroup.Group
	for n, kind := range kinds {
		lists.Go(func() error {
			listed, err := kind.list(ctx, namespace)
			if errors.Is(err, errPostponed) {
				listed, err = kind.cache.All(), nil
			}
			for _, obj := range listed {
				found[n] = append(found[n], item{obj, kind})
			}
			return objects.IgnoreGone(err)
		})
	}
	err := lists.Wait()
	return slices.Concat(found...), err
}

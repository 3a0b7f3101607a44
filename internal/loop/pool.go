package loop

import (
	"slices"
	"sync"
)

// A pool lets the informers of one cluster hold one copy of an object between them. The scheduler, the controller
// manager and the nodes each decode every Pod, and real ones would each have a machine's memory to keep it in.
type pool struct {
	mu        sync.Mutex
	informers []*informer
}

func (m *Monitor) pool(s selection) *pool {
	p, _ := m.pools.LoadOrStore(s, new(pool))
	return p.(*pool)
}

// keep stores an object in an informer, or else the same version of it that another holds, and returns which.
func (p *pool) keep(i *informer, obj Object) (Object, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, other := range p.informers {
		if twin, ok := (Informer[Object]{other}).Get(KeyOf(obj)); ok && twin.GetResourceVersion() == obj.GetResourceVersion() {
			obj = twin
			break
		}
	}
	return obj, i.objects.Update(obj)
}

func (p *pool) join(i *informer) (leave func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.informers = append(p.informers, i)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.informers = slices.DeleteFunc(p.informers, func(other *informer) bool { return other == i })
	}
}

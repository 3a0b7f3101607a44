package crd

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	kubeversion "k8s.io/apimachinery/pkg/version"
	registrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
	"github.com/minikubeapi/minikube-api/registry/internal/webhook"
)

// retryTime is the pause after a failure, such as a lost quorum or a webhook that is down.
const retryTime = time.Second

// Config is what Definitions need from the server.
type Config struct {
	Store    *store.Store
	Metrics  prometheus.Registerer
	Webhooks *webhook.Client
	Logger   *slog.Logger
}

// Definitions are one server's CRDs.
type Definitions struct {
	store      *store.Store
	logger     *slog.Logger
	crds       decoded.Set[*crd]
	webhooks   *webhooks
	current    func() *snapshot
	keepSeries func(crds sets.Set[string])
	settling   sync.Mutex // so that two CRDs cannot both be granted one name
}

// snapshot is what the CRDs amount to at one revision.
type snapshot struct {
	resources map[string]*resource // by the CRD's name
	catalog   *kinds.Catalog
}

// New reads nothing yet.
func New(c Config) *Definitions {
	d := &Definitions{
		store: c.Store, logger: cmp.Or(c.Logger, slog.New(slog.DiscardHandler)), crds: decoded.SetOf[*crd](c.Store, crdKind()),
		webhooks: newWebhooks(c.Webhooks, c.Metrics),
	}
	d.keepSeries = metrics.KeepOnly("crd_name", d.webhooks.latency)
	last := &snapshot{}
	d.current = decoded.Derive(func() *snapshot {
		last = d.rebuild(last)
		return last
	}, d.crds)
	return d
}

// Catalog returns the built-in kinds and the custom ones, as of the cache. Within a custom group, the
// version that clients should prefer comes first. What has not changed keeps its pointer, and a Kind
// keeps its Codec for as long as its objects look the same, which is as long as a watch may last.
func (d *Definitions) Catalog() *kinds.Catalog { return d.current().catalog }

// Changed returns a channel that is closed when the catalog may next have changed.
func (d *Definitions) Changed() <-chan struct{} { return d.store.Changed(crdKind().Prefix) }

// AfterWrite settles the names and conditions of the CRDs, if what was written is one, before its writer is answered.
func (d *Definitions) AfterWrite(ctx context.Context, kind *kinds.Kind) {
	if kind == crdKind() {
		_ = d.Settle(ctx) // The write stands, and Run tries again.
	}
}

func (d *Definitions) rebuild(last *snapshot) *snapshot {
	next := &snapshot{resources: map[string]*resource{}, catalog: last.catalog}
	var served []*kinds.Kind
	for _, c := range d.crds.List("") {
		if !servable(c) {
			continue
		}
		r := last.resources[c.Name]
		if r == nil || !r.describedBy(c) {
			r = newResource(c, d.webhooks)
		}
		next.resources[c.Name] = r
		served = append(served, r.served(c.DeletionTimestamp != nil)...)
	}
	d.keepSeries(sets.KeySet(next.resources))
	slices.SortStableFunc(served, func(a, b *kinds.Kind) int {
		return cmp.Or(cmp.Compare(a.GVK.Group, b.GVK.Group), kubeversion.CompareKubeAwareVersionStrings(b.GVK.Version, a.GVK.Version))
	})
	catalog := kinds.NewCatalog(slices.Concat(kinds.Builtin().All(), []*kinds.Kind{crdKind()}, served))
	if last.catalog == nil || !slices.Equal(last.catalog.All(), catalog.All()) {
		next.catalog = catalog
	}
	return next
}

// servable also turns away a CRD whose objects would share their keys with the CRDs themselves.
func servable(c *crd) bool {
	_, err := apihelpers.GetCRDStorageVersion(c)
	return err == nil && apihelpers.IsCRDConditionTrue(c, apiextensionsv1.Established) && folder(c) != crdFolder
}

func folder(c *crd) string { return c.Spec.Group + "/" + c.Spec.Names.Plural }

// Run keeps each CRD's status and APIServices true, and empties the CRDs that are being deleted, until ctx ends.
func (d *Definitions) Run(ctx context.Context, deleteAll func(context.Context, *kinds.Kind) error) {
	var workers sync.WaitGroup
	defer workers.Wait()
	var finalizing sync.Map // of UIDs

	services := kinds.For[*registrationv1.APIService]()
	for ctx.Err() == nil {
		changed, serviceChanged := d.Changed(), d.store.Changed(services.Prefix)
		var retry <-chan time.Time
		if err := errors.Join(d.Settle(ctx), d.register(ctx, services)); err != nil {
			d.logger.Debug("updating the status of CRDs", "error", err)
			retry = time.After(retryTime)
		}
		for _, c := range d.crds.List("") {
			if !awaitsCleanup(c) {
				continue
			}
			// Each has its own goroutine, so that one whose webhook hangs holds up no other.
			if _, running := finalizing.LoadOrStore(c.UID, true); !running {
				workers.Go(func() {
					defer finalizing.Delete(c.UID)
					d.finalize(ctx, c.Name, c.UID, deleteAll)
				})
			}
		}
		select {
		case <-changed:
		case <-serviceChanged:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

// find returns a CRD, unless it is gone or another has taken its name.
func (d *Definitions) find(name string, uid types.UID) *crd {
	if c, found := d.crds.Get("", name); found && c.UID == uid {
		return c
	}
	return nil
}

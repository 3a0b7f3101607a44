package access

import (
	"cmp"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// flows sorts requests into priority levels, as the FlowSchemas say.
type flows struct {
	seats  int
	meters *meters
	routes func() []*route // in order of precedence
	// levels outlive a change of configuration, since requests are sitting in them. Only build touches the map.
	levels map[string]*level
}

// A route is a FlowSchema with the level that it leads to.
type route struct {
	schema             *flowcontrolv1.FlowSchema
	level              *level
	levelUID           string
	dispatched         prometheus.Counter
	waiting, executing prometheus.Gauge
}

func newFlows(st *store.Store, m *metrics.Metrics, seats int) *flows {
	f := &flows{seats: seats, meters: newMeters(m.Registry)}
	schemas := decoded.NewSet[*flowcontrolv1.FlowSchema](st)
	levels := decoded.NewSet[*flowcontrolv1.PriorityLevelConfiguration](st)
	f.routes = decoded.Derive(func() []*route {
		// Whatever is done to the stored exempt and catch-all, the administrator must get in and every
		// request must belong somewhere. So the originals stand behind them.
		configs := levels.List("")
		for _, original := range bootstrap.MandatoryPriorityLevelConfigurations {
			if !slices.ContainsFunc(configs, func(c *flowcontrolv1.PriorityLevelConfiguration) bool { return c.Name == original.Name }) {
				configs = append(configs, original)
			}
		}
		return f.build(append(schemas.List(""), bootstrap.MandatoryFlowSchemas...), configs)
	}, schemas, levels)
	return f
}

func (f *flows) build(schemas []*flowcontrolv1.FlowSchema, configs []*flowcontrolv1.PriorityLevelConfiguration) []*route {
	f.divideSeats(configs)
	var routes []*route
	for _, config := range configs {
		for _, schema := range schemas {
			if schema.Spec.PriorityLevelConfiguration.Name == config.Name {
				routes = append(routes, &route{
					schema: schema, level: f.levels[config.Name], levelUID: string(config.UID),
					dispatched: f.meters.dispatched.WithLabelValues(schema.Name, config.Name),
					waiting:    f.meters.waiting.WithLabelValues(schema.Name, config.Name),
					executing:  f.meters.executing.WithLabelValues(schema.Name, config.Name),
				})
			}
		}
	}
	slices.SortStableFunc(routes, func(a, b *route) int {
		return cmp.Or(cmp.Compare(a.schema.Spec.MatchingPrecedence, b.schema.Spec.MatchingPrecedence),
			cmp.Compare(a.schema.Name, b.schema.Name))
	})
	return routes
}

// divideSeats gives each level its share, rounded up. A new level therefore takes a little from all the others.
func (f *flows) divideSeats(configs []*flowcontrolv1.PriorityLevelConfiguration) {
	total := 0
	for _, config := range configs {
		total += shares(config)
	}
	levels := map[string]*level{}
	f.meters.seats.Reset()
	for _, config := range configs {
		seats := (f.seats*shares(config) + total - 1) / max(total, 1)
		f.meters.seats.WithLabelValues(config.Name).Set(float64(seats))
		levels[config.Name] = cmp.Or(f.levels[config.Name], &level{name: config.Name})
		levels[config.Name].configure(limitsOf(config, seats))
	}
	f.levels = levels
}

func shares(config *flowcontrolv1.PriorityLevelConfiguration) int {
	if limited := config.Spec.Limited; limited != nil {
		return int(ptr.Deref(limited.NominalConcurrencyShares, 0))
	}
	return int(ptr.Deref(ptr.Deref(config.Spec.Exempt, flowcontrolv1.ExemptPriorityLevelConfiguration{}).NominalConcurrencyShares, 0))
}

// match returns the first route that fits the request.
func (f *flows) match(a *authorizer.AttributesRecord) *route {
	routes := f.routes()
	for _, route := range routes {
		for i := range route.schema.Spec.Rules {
			if fits(&route.schema.Spec.Rules[i], a) {
				return route
			}
		}
	}
	return routes[len(routes)-1] // Not reached: catch-all fits every user.
}

// flow says which requests count as the same client's.
func (r *route) flow(a *authorizer.AttributesRecord) flow {
	switch method := r.schema.Spec.DistinguisherMethod; {
	case method == nil:
		return flow{schema: r.schema.Name}
	case method.Type == flowcontrolv1.FlowDistinguisherMethodByNamespaceType:
		return flow{r.schema.Name, a.Namespace}
	}
	return flow{r.schema.Name, a.User.GetName()}
}

func fits(rule *flowcontrolv1.PolicyRulesWithSubjects, a *authorizer.AttributesRecord) bool {
	if !slices.ContainsFunc(rule.Subjects, func(subject flowcontrolv1.Subject) bool { return is(subject, a.User) }) {
		return false
	}
	if !a.ResourceRequest {
		return slices.ContainsFunc(rule.NonResourceRules, func(r flowcontrolv1.NonResourcePolicyRule) bool {
			return listed(r.Verbs, a.Verb) && listedPath(r.NonResourceURLs, a.Path)
		})
	}
	return slices.ContainsFunc(rule.ResourceRules, func(r flowcontrolv1.ResourcePolicyRule) bool {
		return listed(r.Verbs, a.Verb) && listed(r.APIGroups, a.APIGroup) && listed(r.Resources, resourcePath(a)) &&
			(a.Namespace == "" && r.ClusterScope || a.Namespace != "" && listed(r.Namespaces, a.Namespace))
	})
}

func is(subject flowcontrolv1.Subject, who user.Info) bool {
	switch {
	case subject.User != nil:
		return subject.User.Name == flowcontrolv1.NameAll || subject.User.Name == who.GetName()
	case subject.Group != nil:
		return subject.Group.Name == flowcontrolv1.NameAll || slices.Contains(who.GetGroups(), subject.Group.Name)
	case subject.ServiceAccount == nil:
		return false
	case subject.ServiceAccount.Name == flowcontrolv1.NameAll:
		namespace, _, err := serviceaccount.SplitUsername(who.GetName())
		return err == nil && namespace == subject.ServiceAccount.Namespace
	}
	return serviceaccount.MatchesUsername(subject.ServiceAccount.Namespace, subject.ServiceAccount.Name, who.GetName())
}

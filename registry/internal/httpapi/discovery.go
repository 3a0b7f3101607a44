package httpapi

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"
	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// Discovery is how kubectl knows that "deploy" means /apis/apps/v1/…/deployments. The aggregated form tells
// all in two requests. The plain form, which takes one for each version of each group, is made from it.

// discover describes the catalog's groups, each with its preferred version first.
func (a *api) discover(wanted func(group string) bool) []discoveryv2.APIGroupDiscovery {
	var groups []discoveryv2.APIGroupDiscovery
	for _, kind := range slices.Concat(a.catalog().All(), a.Usage.Kinds()) {
		if !wanted(kind.GVK.Group) {
			continue
		}
		g := slices.IndexFunc(groups, func(g discoveryv2.APIGroupDiscovery) bool { return g.Name == kind.GVK.Group })
		if g < 0 {
			g, groups = len(groups), append(groups, discoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: kind.GVK.Group}})
		}
		versions := groups[g].Versions
		v, found := slices.BinarySearchFunc(versions, kind.GVK.Version, func(v discoveryv2.APIVersionDiscovery, name string) int {
			return version.CompareKubeAwareVersionStrings(name, v.Version)
		})
		if !found {
			versions = slices.Insert(versions, v, discoveryv2.APIVersionDiscovery{Version: kind.GVK.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent})
		}
		versions[v].Resources = append(versions[v].Resources, describe(kind))
		groups[g].Versions = versions
	}
	return groups
}

func describe(kind *kinds.Kind) discoveryv2.APIResourceDiscovery {
	resource := discoveryv2.APIResourceDiscovery{
		Resource: kind.Resource, ResponseKind: new(metav1.GroupVersionKind(kind.GVK)), Scope: discoveryv2.ScopeCluster,
		SingularResource: kind.Singular, Verbs: kind.Verbs, ShortNames: kind.ShortNames, Categories: kind.Categories,
	}
	if kind.Namespaced {
		resource.Scope = discoveryv2.ScopeNamespace
	}
	names := slices.Concat(slices.Collect(maps.Keys(kind.Parts)), slices.Collect(maps.Keys(kind.Actions)),
		connections[kind.GroupResource()], []string{"scale"})
	slices.Sort(names)
	for _, name := range names {
		t := verbs.Target{Kind: kind, Subresource: name}
		if allowed := subresourceVerbs(t); allowed != nil {
			answer := metav1.GroupVersionKind(t.View().GVK)
			answer.Kind += connectionOptions[name]
			resource.Subresources = append(resource.Subresources,
				discoveryv2.APISubresourceDiscovery{Subresource: name, ResponseKind: &answer, Verbs: allowed})
		}
	}
	return resource
}

// connectionOptions turn a kind into the one that discovery gives for a connection, such as PodExecOptions.
var connectionOptions = map[string]string{
	"attach": "AttachOptions", "exec": "ExecOptions", "portforward": "PortForwardOptions", "proxy": "ProxyOptions",
}

// groups serves /api, which has only the nameless core group, and /apis, which has the others.
func (a *api) groups(w http.ResponseWriter, r *http.Request) error {
	format, err := respond.Negotiate(r, respond.Offer{Shapes: []string{respond.AsDiscovery}})
	if err != nil {
		return err
	}
	w.Header().Set("Vary", "Accept")
	core := mux.Vars(r)["root"] == "api"
	groups := a.discover(func(group string) bool { return core == (group == "") })
	switch {
	case !format.As.Empty():
		list := &discoveryv2.APIGroupDiscoveryList{Items: groups}
		list.SetGroupVersionKind(format.As)
		return format.Object(w, http.StatusOK, list)
	case core:
		return format.Object(w, http.StatusOK, &metav1.APIVersions{
			TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"},
			ServerAddressByClientCIDRs: []metav1.ServerAddressByClientCIDR{{ClientCIDR: "0.0.0.0/0", ServerAddress: r.Host}},
		})
	}
	list := &metav1.APIGroupList{TypeMeta: metav1.TypeMeta{Kind: "APIGroupList", APIVersion: "v1"}}
	for _, group := range groups {
		list.Groups = append(list.Groups, plainGroup(group))
	}
	return format.Object(w, http.StatusOK, list)
}

func plainGroup(group discoveryv2.APIGroupDiscovery) metav1.APIGroup {
	plain := metav1.APIGroup{Name: group.Name}
	for _, v := range group.Versions {
		plain.Versions = append(plain.Versions, metav1.GroupVersionForDiscovery{GroupVersion: group.Name + "/" + v.Version, Version: v.Version})
	}
	plain.PreferredVersion = plain.Versions[0]
	return plain
}

func (a *api) group(w http.ResponseWriter, r *http.Request) error {
	for _, group := range a.discover(func(name string) bool { return name == mux.Vars(r)["group"] }) {
		plain := plainGroup(group)
		plain.TypeMeta = metav1.TypeMeta{Kind: "APIGroup", APIVersion: "v1"}
		return answer(w, r, &plain)
	}
	return errNoSuchPath
}

func groupVersionOf(r *http.Request) schema.GroupVersion {
	return schema.GroupVersion{Group: mux.Vars(r)["group"], Version: mux.Vars(r)["version"]}
}

func (a *api) kindsOf(groupVersion schema.GroupVersion) []*kinds.Kind {
	return slices.DeleteFunc(slices.Clone(a.catalog().All()), func(k *kinds.Kind) bool { return k.GVK.GroupVersion() != groupVersion })
}

func (a *api) resources(w http.ResponseWriter, r *http.Request) error {
	groupVersion := groupVersionOf(r)
	list := &metav1.APIResourceList{TypeMeta: metav1.TypeMeta{Kind: "APIResourceList", APIVersion: "v1"}, GroupVersion: groupVersion.String()}
	for _, kind := range slices.Concat(a.catalog().All(), a.Usage.Kinds()) {
		if kind.GVK.GroupVersion() != groupVersion {
			continue
		}
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: kind.Resource, SingularName: kind.Singular, Namespaced: kind.Namespaced, Kind: kind.GVK.Kind,
			Verbs: kind.Verbs, ShortNames: kind.ShortNames, Categories: kind.Categories,
		})
		for _, sub := range describe(kind).Subresources {
			plain := metav1.APIResource{Name: kind.Resource + "/" + sub.Subresource, Namespaced: kind.Namespaced, Kind: sub.ResponseKind.Kind, Verbs: sub.Verbs}
			if sub.ResponseKind.Group != groupVersion.Group {
				plain.Group, plain.Version = sub.ResponseKind.Group, sub.ResponseKind.Version
			}
			list.APIResources = append(list.APIResources, plain)
		}
	}
	if len(list.APIResources) == 0 {
		return errNoSuchPath
	}
	slices.SortFunc(list.APIResources, func(a, b metav1.APIResource) int { return cmp.Compare(a.Name, b.Name) })
	return answer(w, r, list)
}

// groupVersionPaths returns the root of each version of each group, such as api/v1 and apis/apps/v1.
func (a *api) groupVersionPaths() []string {
	var paths []string
	for _, kind := range a.catalog().All() {
		paths = append(paths, strings.Replace("apis/"+kind.GVK.Group+"/"+kind.GVK.Version, "apis//", "api/", 1))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// index serves the root, for people who look around with curl.
func (a *api) index(w http.ResponseWriter, _ *http.Request) error {
	paths := []string{"/api", "/apis", "/healthz", "/livez", "/metrics", "/openapi/v2", "/openapi/v3", "/readyz", "/version", access.IssuerPath, access.KeysPath}
	for _, path := range a.groupVersionPaths() {
		paths = append(paths, "/"+path)
	}
	slices.Sort(paths)
	return answerJSON(w, metav1.RootPaths{Paths: paths})
}

func answer(w http.ResponseWriter, r *http.Request, obj runtime.Object) error {
	format, err := respond.Negotiate(r, respond.Offer{})
	if err != nil {
		return err
	}
	return format.Object(w, http.StatusOK, obj)
}

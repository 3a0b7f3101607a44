package network

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

const httpPort = 80

// serveIngress is the Ingress controller: a proxy that picks a Service by a request's host and path.
func (n *Network) serveIngress(client *conn) {
	request, err := readRequest(client)
	if err != nil {
		return
	}
	r, ctx := client.route, context.Background()
	fail := func(status int, format string, args ...any) {
		err := r.stop("Ingress", fmt.Errorf("%d %s: %s", status, http.StatusText(status), fmt.Sprintf(format, args...)))
		respond(client, request, status, err.Error())
	}
	if client.remote.Addr() == Gateway {
		fail(http.StatusLoopDetected, "the backend leads back to the Ingress")
		return
	}
	if err := n.sync(ctx); err != nil {
		fail(http.StatusServiceUnavailable, "%v", err)
		return
	}
	host := strings.ToLower((&url.URL{Host: request.Host}).Hostname())
	rule, found := n.matchIngress(host, request.URL.Path)
	if !found {
		fail(http.StatusNotFound, "no Ingress has a rule for %s%s", host, request.URL.Path)
		return
	}
	port := rule.backend.Port.Name
	if port == "" {
		port = strconv.Itoa(int(rule.backend.Port.Number))
	}
	r.pass("Ingress "+rule.ingress.String(), "%s%s goes to the Service %s, port %s", host, request.URL.Path, rule.backend.Name, port)
	server, err := n.gateway.dialService(ctx, r, loop.Key{Namespace: rule.ingress.Namespace, Name: rule.backend.Name}, port)
	if err != nil {
		fail(http.StatusServiceUnavailable, "%v", err)
		return
	}
	relay(request, client, server)
}

// relay sends one request on and the answer back, and gives up on the server if the client hangs up.
func relay(request *http.Request, client *conn, server io.ReadWriteCloser) {
	request.Close = true
	request.Header.Set("X-Forwarded-For", client.remote.Addr().String())
	var sending sync.WaitGroup
	sending.Go(func() {
		defer server.Close()
		_ = request.Write(server)
		client.awaitHangUp()
	})
	_, _ = io.Copy(client, server)
	_ = client.Close()
	_ = server.Close()
	sending.Wait()
}

// An ingressRule is one way through the Ingress controller.
type ingressRule struct {
	ingress    loop.Key
	host, path string
	exact      bool
	fallback   bool // it is a defaultBackend
	backend    *networkingv1.IngressServiceBackend
}

func (n *Network) ingressRules() (rules []ingressRule) {
	for _, ingress := range n.ingresses.All() {
		key := loop.KeyOf(ingress)
		add := func(rule ingressRule, backend *networkingv1.IngressBackend) {
			if backend != nil && backend.Service != nil {
				rule.ingress, rule.backend = key, backend.Service
				rules = append(rules, rule)
			}
		}
		add(ingressRule{fallback: true}, ingress.Spec.DefaultBackend)
		for _, rule := range ingress.Spec.Rules {
			add(ingressRule{host: rule.Host, fallback: true}, ingress.Spec.DefaultBackend)
			for _, path := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
				exact := ptr.Deref(path.PathType, "") == networkingv1.PathTypeExact
				add(ingressRule{host: rule.Host, path: path.Path, exact: exact}, &path.Backend)
			}
		}
	}
	return rules
}

func (n *Network) servesHost(host string) bool {
	return slices.ContainsFunc(n.ingressRules(), func(rule ingressRule) bool { return rule.host != "" && rule.takesHost(host) })
}

// matchIngress finds the most specific rule that takes a request.
func (n *Network) matchIngress(host, path string) (ingressRule, bool) {
	rules := slices.DeleteFunc(n.ingressRules(), func(rule ingressRule) bool { return !rule.takesHost(host) || !rule.takesPath(path) })
	if len(rules) == 0 {
		return ingressRule{}, false
	}
	return slices.MaxFunc(rules, func(a, b ingressRule) int {
		return cmp.Or(
			prefer(!a.fallback, !b.fallback), prefer(a.host == host, b.host == host), prefer(a.host != "", b.host != ""),
			prefer(a.exact, b.exact), cmp.Compare(len(a.path), len(b.path)), cmp.Compare(b.ingress.String(), a.ingress.String()))
	}), true
}

// prefer orders true after false.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// takesHost lets a wildcard stand for exactly one label.
func (rule ingressRule) takesHost(host string) bool {
	_, domain, _ := strings.Cut(host, ".")
	return rule.host == "" || rule.host == host || rule.host == "*."+domain
}

// takesPath compares a prefix by whole elements, so /shop takes /shop/cart and not /shopping.
func (rule ingressRule) takesPath(path string) bool {
	if rule.exact {
		return path == rule.path
	}
	return strings.HasPrefix(path+"/", strings.TrimSuffix(rule.path, "/")+"/")
}

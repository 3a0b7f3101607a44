// Package webhook sends a review to a webhook and reads the answer. It is the one place where the API
// server is a client: admission and conversion both call out through it.
//
// A webhook is named by a URL or by a Service. Services here have no Pods that really run, so one is
// reached only at the address that the user has mapped it to. Its certificate is still checked against
// NAME.NAMESPACE.svc, as it would be in a cluster.
//
// Requests are made by client-go, as Kubernetes makes them. So the path is cleaned, which envtest relies on, a
// redirect is followed, and an answer with Retry-After is asked for again.
//
// Its counterpart is k8s.io/apiserver/pkg/util/webhook. Client certificates, proxies and HTTP/2
// are left out.
package webhook

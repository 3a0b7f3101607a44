// Package serving puts an http.Handler within reach of its clients, by either of two roads:
//
//	kubectl, a test ────► TCP ──► TLS ──► HTTP/2 ──► Serve ─────┐
//	                                                            ├──► handler
//	controllers, nodes ──► Local, a call in this process ───────┘
//
// Both roads carry the same requests, with the same credentials, and stream watches alike. Both end as a
// crash does: connections break, and nothing is drained. Authority makes the certificates for the first.
//
// Its counterparts in Kubernetes are the secure serving options of k8s.io/apiserver, the server's loopback
// client, and the certificate phase of kubeadm.
//
// Left out: graceful shutdown, and the rotation of certificates.
package serving

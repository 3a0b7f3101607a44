// Package openapi describes the fields of every kind to clients.
//
// Discovery says which resources exist, and OpenAPI what is in them. From it kubectl explains a field, and learns
// how lists merge; Argo CD predicts what a server-side apply will do; OpenTofu gives a manifest its types.
//
//	the catalog's kinds ─► v3: a document for each version of each group
//	                    └► v2: one document for all, in JSON or protobuf
//
// Nothing is built until it is asked for, and again only after a CRD has changed it.
//
// Its counterparts in Kubernetes are k8s.io/kube-openapi/pkg/handler and handler3, and the controllers in
// apiextensions-apiserver that feed them.
//
// Left out: v3 in protobuf, and for built-in kinds the routes of subresources and most query parameters.
package openapi

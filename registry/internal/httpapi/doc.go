// Package httpapi is the Kubernetes API as HTTP: it turns a request into a call of package verbs, and the
// result into bytes.
//
//	request ─► what is asked ─► who asks ─► is there room ─► may they ─► route ─► verb
//	           (RequestInfo)    401         429              403         404
//
// Every resource has the same URLs, so there is one route for all of them and the kind is looked up by name:
//
//	/apis/apps/v1/namespaces/default/deployments/hello/scale
//	      group version      namespace resource  name  subresource
//
// Clients learn which resources exist from discovery, and their fields from OpenAPI. Both are made from the
// same catalog, so a new CRD appears in all three at once.
//
// Its counterparts in Kubernetes are k8s.io/apiserver/pkg/endpoints and the handler chain in pkg/server.
//
// Left out: aggregated API servers, and whatever needs a real container.
package httpapi

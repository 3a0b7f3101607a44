// Package network lists the Pods behind each Service.
//
//	Service ── selector ──► Pods ──► EndpointSlices, and the older Endpoints
//	Endpoints written by hand ─────► EndpointSlices
//
// No traffic passes through here. The lists are ordinary objects, which the nodes read to route by.
//
// The counterparts in Kubernetes are the endpoint, endpointslice and endpointslicemirroring controllers.
//
// Left out: Pods' IPv6 addresses, and load balancers.
package network

// Package network lists the Pods behind each Service.
//
//	Service ── selector ──► Pods ──► EndpointSlices, and the older Endpoints
//
// No traffic passes through here. The lists are ordinary objects, which the nodes read to route by.
//
// The counterparts in Kubernetes are the endpoint and endpointslice controllers.
//
// Left out: IPv6 endpoints, and load balancers.
package network

// Package network is a cluster's network, held in memory. It opens no socket: an address is a key in a map, and
// a connection is a pair of buffers. Its counterparts are CoreDNS, kube-proxy, a network plugin and an Ingress
// controller.
//
// A connection meets them in the order in which a packet would:
//
//	name ─► DNS ─► address ─► Service ─► egress policy ─► node ─► ingress policy ─► listener
//	                          picks an   of the sender    on or   of the receiver   on that port
//	                          endpoint                    off
//
// A Service's address belongs to nobody. It is replaced by an endpoint's before any policy sees it, which is why
// a NetworkPolicy names a Pod's port and never a Service's. A refusal comes back at once, but a packet that a
// policy drops, or that goes to a dead machine, gets no answer, so the sender sees a timeout.
//
// Routes come from what the nodes last heard from the API, and listeners from what really runs. So the network
// works without quorum, and goes on sending to a dead Pod until it hears otherwise.
//
// Left out: UDP but for DNS, IPv6, TLS, source NAT, topology hints, IngressClasses and their annotations, and
// the Internet, but for a stand-in. Endpoints are taken in turn, where kube-proxy picks at random.
package network

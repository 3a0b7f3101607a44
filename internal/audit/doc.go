// Package audit keeps the one record of each API request: who asked for what, and what became of it.
//
//	httpapi ── Begin ──► Record ── Answer ──► Log        what sim.Cluster.Requests returns
//	                       ▲    └─ Narrate ─► Logger     what the timeline shows
//	apifault ── From ──────┘
//
// The server begins the record and knows the answer. Whoever handles the request in between finds the record in
// the context, and adds what only they know.
//
// Its counterpart in Kubernetes is the audit event, at the level Metadata.
//
// Left out: a policy that chooses what to record, bodies, and files.
package audit

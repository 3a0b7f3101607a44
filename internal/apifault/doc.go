// Package apifault makes an API server misbehave to order.
//
// It is one middleware, placed after authentication so that it knows who is asking:
//
//	request ──► delay ──► status ─────────────────────────────► failure, and nothing happened
//	              ├─────► handler ──► status ─────────────────► failure, though the write happened
//	              └─────► handler ──► drop, expire or hold ───► a watch that ends or falls silent
//
// Each of these happens in real clusters, too seldom for a test to meet by chance.
//
// Kubernetes has no counterpart. The reactors of client-go's fake clientset come closest, with no server behind
// them.
//
// Left out: faults in discovery and health checks, and events out of order, which no server sends.
package apifault

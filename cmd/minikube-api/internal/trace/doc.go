// Package trace keeps a timeline of a cluster, in which one write can be followed to all that came of it.
//
// No part of Kubernetes calls the next. Each writes an object, and whoever watches that object wakes up:
//
//	request ──► revision 41 ──► watch event ──► reconcile ──► request ──► revision 42 ──► …
//	                 ▲                           │     ▲         │
//	                 └───────── cause ───────────┘     └─────────┘ reconcile
//
// So no call stack holds the story, but two numbers do. A reconcile knows the revision that woke it, and its
// requests carry its own number in a header. The parts narrate these to a slog.Logger and know nothing of this
// package. [Timeline] is that logger's handler: it copies each record into a ring, and joins and words them
// only when somebody asks.
//
// A work queue merges the changes that come while a key waits, so a reconcile is put down to the first of them.
// After a change of leader, it is put down to the latest that the new leader found.
//
// Its counterparts are the API server's audit log and its OpenTelemetry spans, neither of which crosses a watch.
//
// Left out: the reconciles of controllers in other processes, whose writes show as those of any user.
package trace

// Package verbs says what create, update, patch, apply, delete, get, list and watch mean, for every kind alike.
//
// A write passes these stages, on the goroutine of its request:
//
//	parse ─► track owners ─► mutating admission ─► prepare ─► validate ─► validating admission ─► commit
//
// Update, patch, apply and delete differ only in how they get from the stored object to the next one.
// They share one loop, [Verbs.guarded]: read, compute, and commit on condition that nobody wrote in between,
// or else start again. So a patch never fails for a rival's write. An update that names the resourceVersion
// it was based on does fail, with 409, since only its sender knows how to compute it again.
//
// No kind is named here. What is special to one comes through its [kinds.Kind].
//
// Its counterparts in Kubernetes are k8s.io/apiserver/pkg/endpoints/handlers and registry/generic/registry.
//
// Left out: the audit log, and the deletion of undecodable objects through the API.
package verbs

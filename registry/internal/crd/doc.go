// Package crd turns each CustomResourceDefinition into kinds, one for each version, which the rest
// of the server then treats as it does the built-in ones.
//
// What Go code does for a built-in kind, the CRD's schema does here: it says which fields are kept,
// what they default to and what is valid. And however many versions are served, etcd holds one copy:
//
//	request (v2) ─► prune, default, validate ─► convert ─► etcd (the storage version, v1)
//	answer  (v2) ◄─ convert ◄─ prune, default ◄─────────── etcd (whichever version it was written in)
//
// So a read never migrates an object, any write does, and a conversion webhook that is down fails
// exactly the requests whose version differs from the stored one.
//
// A CRD is served once its names clash with no other's, and when it is deleted its objects go first.
// The server sees to both itself, since a cluster may run no controllers.
//
// Its counterpart is k8s.io/apiextensions-apiserver, whose schema and CEL engines it uses. Left out
// are the NonStructuralSchema condition and apiextensions.k8s.io/v1beta1, which is only read from etcd.
package crd

// Package respond chooses the form of an answer and writes it, errors included.
//
// A client's Accept header names an encoding (JSON, YAML or protobuf) and may ask for another shape
// than the object itself: a Table, which is how kubectl get prints kinds that it has never heard of,
// or the metadata alone. Every failure is an object too, a Status.
//
// Its counterparts are negotiation and responsewriters in k8s.io/apiserver/pkg/endpoints/handlers.
// CBOR and compression are left out.
package respond

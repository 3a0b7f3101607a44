// Package schemas holds the OpenAPI definition of every built-in type. The Go structs alone would
// not do: whether a list is merged by key or replaced whole is written in their comments, which
// only a generator can read. Its counterpart in Kubernetes is pkg/generated/openapi.
//
// The definitions have no paths, and do not say which of them are kinds: package kinds adds both.
package schemas

//go:generate sh generate.sh

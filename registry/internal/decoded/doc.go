// Package decoded reads the store's bytes as objects of a kind.
//
// Decoding is most of what a read would cost, so it is put off until somebody needs it and then
// remembered on the cache entry. A thousand watchers of one change share one [Item], and a plain list
// of built-in objects decodes nothing at all.
//
// A [Set] gives the server its own configuration (roles, namespaces, webhooks) from the same cache.
// kube-apiserver runs informers against itself for that, which is why a new role there takes a
// moment to hold, and here does not.
package decoded

// Package policy keeps up to date the objects by which the API server decides what to allow: what a quota has
// left, how many Pods a budget can spare, the rules of an aggregated role, and the account and certificate
// authority that each namespace starts with.
//
// None of these controllers refuses anything. They do the slow counting ahead of time, so that a request can be
// judged by reading one object.
//
// The counterparts in Kubernetes are the resourcequota, disruption, clusterroleaggregation, serviceaccount and
// rootcacertpublisher controllers.
//
// Left out: see docs/differences.md.
package policy

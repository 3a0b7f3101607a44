// Package admission has the last word on a write. Authorization sees only a verb and a URL;
// admission sees the object, and may change it or turn it away.
//
//	decode ─► Mutate ─► the kind's own validation ─► Validate ─► Charge ─► one etcd transaction
//	          defaults,                              limits,     quota
//	          webhooks                               policies,
//	                                                 webhooks
//
// Every change comes before every check, so what is checked is what is stored. Quota comes last,
// so that a write that something else refuses costs nothing.
//
// Its counterparts in Kubernetes are k8s.io/apiserver/pkg/admission and plugin/pkg/admission.
//
// The built-in plugins are listed in plugins.go, with those that are left out. As in envtest, ServiceAccount is off
// unless it is enabled.
package admission

// Package envtest lets a test suite that uses controller-runtime's envtest run on this program.
//
// envtest starts two programs from the folder that KUBEBUILDER_ASSETS names, and asks little of them:
//
//	etcd --listen-client-urls=…           until GET /health answers
//	kube-apiserver --etcd-servers=… …     until GET /healthz answers
//
// Here both are links to this one program, which looks at the name that it was started under. They stay
// two processes, so a suite may restart one, or read etcd itself, as it could before.
//
// Its counterparts are the main functions of etcd and kube-apiserver. Of their hundreds of flags it
// heeds those that envtest passes and a few more, and warns of the others.
package envtest

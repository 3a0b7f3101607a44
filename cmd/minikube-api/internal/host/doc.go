// Package host runs a cluster for other programs to use, and lets those programs find it.
//
// The commands up, exec, serve, run and chaos each start a [Host]. It describes its cluster in a private folder, whose
// path is MINIKUBE_API_CLUSTER:
//
//	cluster.json   the control server's address and token; locked while the cluster runs
//	kubeconfig     the administrator's
//	bin/           kubectl, etcdctl and minikube-api, all links to this program
//	cache/         kubectl's discovery cache
//
// [Find] reads that folder and nothing else, which is why no command can reach the user's own cluster.
//
// Its counterparts are the files that kubeadm leaves in /etc/kubernetes.
//
// Left out: running in the background. A cluster lives as long as the command that hosts it.
package host

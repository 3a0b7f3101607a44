// Package usage serves metrics.k8s.io, which kubectl top and the autoscaler read.
//
// These objects are not in etcd. Each answer is made on the spot from the cached Pods and Nodes, and from what the
// machines say that the containers use, so it has no resourceVersion and cannot be watched.
//
// Its counterpart is metrics-server, a separate program to which kube-apiserver passes these requests on.
//
// Left out: scraping, and so the minute for which a new cluster has no metrics; and a table form.
package usage

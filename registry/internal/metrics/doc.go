// Package metrics counts what one API server does, and serves the figures at /metrics.
//
// Three kinds of figure tell the story of an overloaded server: how many requests came and how they
// ended (counters), how long they took (a histogram), and how many are running or waiting right now
// (gauges). A fourth, the size of etcd and what fills it, is worked out only when somebody asks.
//
// Its counterparts in Kubernetes are k8s.io/apiserver/pkg/endpoints/metrics, util/flowcontrol/metrics
// and storage/etcd3/metrics. Those are global to a process. These belong to one server, so that a test
// with fifty clusters can read each apart.
//
// Left out are the hundreds of other series that kube-apiserver has, the Go runtime's among them.
package metrics

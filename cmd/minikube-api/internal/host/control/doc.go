// Package control is the way to break and inspect a cluster from another process.
//
// It stands apart from what it controls, on a loopback listener of its own, so it answers when etcd has
// no quorum and when every API server is dead:
//
//	minikube-api member kill ──► Call ──► POST /control/member/kill ──► Handle ──► sim.Cluster
//
// An action has a name, takes one JSON value and returns one. Package host lists the actions, in actions.go.
// Every request needs the server's token, and a browser's request must come from
// a page that the server itself served.
//
// Other programs call /control/v1/, where the actions of v1.go keep their meaning from release to release. The
// commands and the dashboard are of the same release as the server, and call any action without a version.
//
// Kubernetes has no counterpart: this is the shell on the machines, and the hand on their cables.
//
// Left out: callers on other machines.
package control

// Package podconfig works out what a container is given: its environment, its command line, and the files of its
// volumes. It is pure functions of a Pod and of the objects that the Pod refers to.
//
// The two kinds of reference differ in when they are read, and that is up to the caller. The environment is
// made once, as a container starts. A volume's files are made again whenever their source changes.
//
// Its counterparts are the kubelet's makeEnvironmentVariables and its volume plugins for ConfigMaps, Secrets, the
// downward API and projections.
//
// Left out: trust bundles, Pod certificates, and variables read from files.
package podconfig

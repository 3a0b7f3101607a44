// Package tools runs the real kubectl, etcdctl and etcdutl inside this program, aimed at its cluster.
//
// They are imported whole. What is added here is the aim: the first two normally read the environment and the home
// folder to learn where their server is, and a lesson that deletes things must not find production there. So those
// settings are replaced, and only a flag can point either one elsewhere.
//
// Each takes over the process: it reads os.Args, and may exit.
//
// Left out: kubectl's plugins, preferences and translations.
package tools

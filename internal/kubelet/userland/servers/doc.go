// Package servers holds the main programs of the images that serve something: nginx, httpd, redis,
// agnhost and the small applications of the tutorials, with redis's client.
//
// A server reads its settings, listens, and returns userland.Idle, so it costs nothing between
// requests. Each connection gets a thread. Ports, pages, logs and the answer to each signal follow the
// real program, since a probe, a Service or a grace period shows them to the user.
//
// Left out: TLS, HTTP/2, keep-alive and worker processes.
package servers

package kubelet

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/streaming"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const (
	// exitCannotRun is what a runtime reports for an exec that it could not start.
	exitCannotRun = 126
	// tokenPatience is how long an exec waits for fresh tokens, before it makes do with the old.
	tokenPatience = 2 * time.Second
)

// exec runs a command in a container. It works whether or not the container's own command is run.
func (f *Fleet) exec(w http.ResponseWriter, request *http.Request, pod *corev1.Pod, o *corev1.PodExecOptions) error {
	ctx, cancel := context.WithTimeout(request.Context(), tokenPatience)
	defer cancel()
	tokens := f.fetchTokens(ctx, pod)

	var box *userland.Container
	r, err := f.enter(pod, o.Container, func(s *sandbox, c *container) error {
		if tokens != nil && s.signalled.IsZero() {
			s.tokens = tokens
			s.setUpVolumes()
		}
		err := s.ensureBox(c)
		box = c.last.box
		return err
	})
	if err != nil {
		return err
	}
	options := streaming.Options{Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, TTY: o.TTY}
	return streaming.Command(w, request, options, func(ctx context.Context, streams streaming.Streams) int {
		p, err := box.Start(userland.Command{Args: o.Command, Stdin: streams.Stdin, Stdout: streams.Stdout, Stderr: streams.Stderr, Terminal: o.TTY})
		if err != nil {
			ending := map[bool]string{false: "\n", true: "\r\n"}[o.TTY]
			text := "OCI runtime exec failed: unable to start container process: " + terminal.Line(err.Error()) + ending
			_ = relay([]line{{text: []byte(text), stderr: true}}, streams)
			return exitCannotRun
		}
		select {
		case <-p.Done():
			return p.Exit().Code
		case <-ctx.Done():
		case <-r.ctx.Done():
		}
		p.Kill()
		return exitKilled
	})
}

// attach joins the streams of a container's own command, until that ends.
func (f *Fleet) attach(w http.ResponseWriter, request *http.Request, pod *corev1.Pod, o *corev1.PodAttachOptions) error {
	var first, once bool
	r, err := f.enter(pod, o.Container, func(s *sandbox, c *container) error {
		first = c.spec.StdinOnce || c.role == ephemeral
		once = c.spec.StdinOnce || c.role == ephemeral && !c.spec.TTY
		if c.last.process == nil && o.Stdin {
			return badRequest("the container %s has no process to take input: %s. kubectl exec works", c.name, s.whyScripted(c))
		}
		return nil
	})
	if err != nil {
		return err
	}
	from := r.log.tail(0)
	if first {
		from = r.log.unread() // The container was started for this client, who should miss nothing of it.
	}
	options := streaming.Options{Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, TTY: o.TTY}
	return streaming.Command(w, request, options, func(ctx context.Context, streams streaming.Streams) int {
		if streams.Stdin != nil && r.process.stdin != nil {
			f.feed(r, streams.Stdin, once)
		}
		r.log.follow(ctx.Done(), from, func(lines []line) bool { return relay(lines, streams) == nil })
		return 0
	})
}

// feed copies a client's input to a process, until the client's connection or the run ends. If the
// input is wanted only once, its end is the process's end of file.
func (f *Fleet) feed(r *run, input io.Reader, once bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !r.finished.IsZero() {
		return
	}
	f.tasks.Go(func() {
		if _, _ = io.Copy(r.process.stdin, input); once {
			_ = r.process.stdin.Close()
		}
	})
}

func relay(lines []line, to streaming.Streams) error {
	for _, l := range lines {
		out := to.Stdout
		if l.stderr {
			out = cmp.Or(to.Stderr, to.Stdout)
		}
		if out != nil && len(l.text) > 0 {
			if _, err := out.Write(l.text); err != nil {
				return err
			}
		}
	}
	return nil
}

// enter returns the run of a container that is running, after it has shown the container to prepare under f.mu.
func (f *Fleet) enter(pod *corev1.Pod, name string, prepare func(*sandbox, *container) error) (*run, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, c, err := f.find(pod, name)
	switch {
	case err != nil:
		return nil, err
	case c.stage == exited:
		return nil, badRequest("container not found (%q): it has exited", c.name)
	case !c.running():
		return nil, badRequest("container not found (%q): it is waiting: %s", c.name, s.whyWaiting(c).Reason)
	}
	return c.last, prepare(s, c)
}

package kubelet

import (
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

const (
	terminationLog = "termination-log"
	// A termination message is cut to this many bytes, and one taken from the log to so many bytes and lines.
	maxMessageBytes, maxLogMessageBytes, maxLogMessageLines = 4096, 2048, 80
)

// A process is a container's command, running in the userland. Its fields are set before it starts and never
// changed, so its probes and hooks read them without a lock.
type process struct {
	main       *userland.Process
	stopSignal userland.Signal
	stdin      *io.PipeWriter // nil unless the container asks for one
	target     target
}

// startProcess runs a container's command, whose exit becomes the container's.
func (s *sandbox) startProcess(c *container, image *userland.Image) error {
	r, p := c.last, &process{stopSignal: image.StopSignal}
	r.process, r.log.maxLines = p, maxProcessLines
	env, err := s.createBox(c, image)
	if err != nil {
		return err
	}
	command := userland.Command{
		Stdout: r.log.writer(s.fleet.clock, false), Stderr: r.log.writer(s.fleet.clock, true), Terminal: c.spec.TTY,
		OnExit: s.onExit(c, r),
	}
	if command.Args, err = commandLine(c.spec, image, env); err != nil {
		return err
	}
	if c.spec.Stdin {
		command.Stdin, p.stdin = io.Pipe()
	}
	p.target = target{clock: s.fleet.clock, spec: c.spec, env: env, box: r.box, node: s.machine.host, address: s.address}
	if p.main, err = r.box.Start(command); err != nil {
		return fmt.Errorf("unable to start container process: %w", err)
	}
	s.fleet.tasks.Go(func() { s.supervise(c, r) })
	return nil
}

// commandLine follows the rule of images: command replaces the entrypoint, and either it or args drops the default arguments.
func commandLine(c *corev1.Container, image *userland.Image, env podconfig.Env) ([]string, error) {
	given, err := env.ExpandAll(slices.Concat(c.Command, c.Args))
	switch {
	case len(c.Command) > 0:
		return given, err
	case len(c.Args) > 0:
		return slices.Concat(image.Entrypoint, given), err
	}
	return slices.Concat(image.Entrypoint, image.Cmd), nil
}

// ensureBox gives a scripted run its files, and an idle first process beside which others can run.
func (s *sandbox) ensureBox(c *container) error {
	if c.last.box != nil {
		return nil
	}
	image, known := images.Lookup(c.last.image)
	if !known {
		image = images.Generic()
	}
	if _, err := s.createBox(c, image); err != nil {
		return err
	}
	_, err := c.last.box.Start(userland.Command{OnExit: s.onExit(c, c.last)})
	return err
}

func (s *sandbox) onExit(c *container, r *run) func(userland.Exit) {
	return func(exit userland.Exit) {
		s.reactIn(r, func() {
			if exit.OOMKilled {
				r.reason = oomKilled
			}
			s.exit(c, s.clock, int32(exit.Code))
		})
	}
}

// createBox asks the userland for a container with no process yet, and returns its environment.
func (s *sandbox) createBox(c *container, image *userland.Image) (podconfig.Env, error) {
	r, in := c.last, c.last.inputs
	env, err := in.Env(c.spec, r.services)
	if err != nil {
		return nil, err
	}
	mounts, err := s.mounts(c.spec, env)
	if err != nil {
		return nil, err
	}
	security := securityContext(s.pod, c.spec)
	spec := userland.Spec{
		Image: image, Mounts: s.withKubeletFiles(c, mounts), Env: env.List(), WorkingDir: c.spec.WorkingDir,
		UID: security.RunAsUser, GID: security.RunAsGroup, Groups: groupsOf(s.pod), Address: in.PodIP,
		ReadOnlyRoot: ptr.Deref(security.ReadOnlyRootFilesystem, false),
		MemoryLimit:  c.limit(corev1.ResourceMemory).Value(), CPULimit: c.limit(corev1.ResourceCPU).MilliValue(),
		Network: r.sockets,
	}
	spec.Hostname, spec.Subdomain = in.Hostname()
	if spec.Processes, err = s.sharedProcesses(c); err != nil {
		return nil, err
	}
	r.box, err = s.fleet.runtime.Create(spec)
	return env, err
}

// withKubeletFiles adds the files that every container is given, but where it mounts something of its own.
func (s *sandbox) withKubeletFiles(c *container, mounts []vfs.Mount) []vfs.Mount {
	r, in := c.last, c.last.inputs
	r.etc = vfs.NewVolume(0o755, 0)
	r.etc.Add(map[string]vfs.File{
		"hosts":        {Data: []byte(in.Hosts()), Mode: 0o644},
		"resolv.conf":  {Data: []byte(in.ResolvConf()), Mode: 0o644},
		terminationLog: {Mode: 0o666},
	}, s.clock)
	for name, at := range map[string]string{"hosts": "/etc/hosts", "resolv.conf": "/etc/resolv.conf", terminationLog: c.spec.TerminationMessagePath} {
		if at != "" && !slices.ContainsFunc(mounts, func(m vfs.Mount) bool { return m.Path == at }) {
			mounts = append(mounts, vfs.Mount{Path: at, Volume: r.etc, SubPath: name})
		}
	}
	return mounts
}

func groupsOf(pod *corev1.Pod) (groups []int64) {
	if group := podconfig.FSGroup(pod); group != nil {
		groups = append(groups, *group)
	}
	return append(groups, ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{}).SupplementalGroups...)
}

// sharedProcesses returns the container whose processes this one is to see, or nil.
func (s *sandbox) sharedProcesses(c *container) (_ *userland.Container, err error) {
	for _, e := range s.pod.Spec.EphemeralContainers {
		if other := s.container(e.TargetContainerName); e.Name == c.name && other != nil && other.running() {
			err = s.ensureBox(other)
			return other.last.box, err
		}
	}
	if s.pause != nil || !ptr.Deref(s.pod.Spec.ShareProcessNamespace, false) {
		return s.pause, nil
	}
	image, _ := images.Lookup("registry.k8s.io/pause")
	if s.pause, err = s.fleet.runtime.Create(userland.Spec{Image: image}); err == nil {
		_, err = s.pause.Start(userland.Command{Args: image.Entrypoint})
	}
	return s.pause, err
}

// terminationMessage is what a container left in its file for that, or else perhaps the end of its log.
func (c *container) terminationMessage(code int32) string {
	if c.last.etc != nil {
		if text, _ := c.last.etc.ReadFile(terminationLog); len(text) > 0 {
			return validTail(text, maxMessageBytes)
		}
	}
	if code == 0 || c.spec.TerminationMessagePolicy != corev1.TerminationMessageFallbackToLogsOnError {
		return ""
	}
	log := c.last.log
	pieces, _, _ := log.read(log.tail(maxLogMessageLines))
	return validTail(format(pieces, false), maxLogMessageBytes)
}

// validTail returns the end of a text as the API will store it, so that an unchanged status compares equal.
func validTail(text []byte, size int) string {
	return string([]rune(string(text[max(0, len(text)-size):])))
}

// free lets go of all that a run holds, but for its log.
func (s *sandbox) free(r *run) {
	r.cancel()
	r.sockets.Close()
	if r.process != nil && r.process.stdin != nil {
		_ = r.process.stdin.Close()
	}
	if box, etc := r.box, r.etc; box != nil {
		s.fleet.tasks.Go(func() {
			box.Close()
			etc.Release()
		})
	}
	r.inputs, r.services, r.box, r.etc = nil, nil, nil, nil
}

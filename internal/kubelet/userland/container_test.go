package userland_test

import (
	"io/fs"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func TestStartErrors(t *testing.T) {
	for command, want := range map[string]string{
		"notexist":    `exec: "notexist": executable file not found in $PATH`,
		"/bin/bash":   `exec: "/bin/bash": stat /bin/bash: no such file or directory`,
		"/etc/passwd": `exec: "/etc/passwd": permission denied`,
	} {
		inPod(t, command, func(t *testing.T, p *pod) {
			if _, err := p.create("busybox", userland.Spec{}).Start(userland.Command{Args: []string{command}}); err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestSignals(t *testing.T) {
	inPod(t, "PID 1 ignores what it does not handle", func(t *testing.T, p *pod) {
		c := p.create("busybox", userland.Spec{})
		main, other := c.sh("sleep 3600"), c.sh("kill -9 1; sleep 3600")
		if main.Signal(userland.SIGTERM); main.endsWithin(time.Minute) {
			t.Fatal("it ended")
		}
		main.Signal(userland.SIGKILL)
		main.want(137, "")
		other.want(137, "")
		if _, err := c.Start(userland.Command{Args: []string{"true"}}); err == nil {
			t.Error("a process started in a container that has ended")
		}
	})
	inPod(t, "another PID does not", func(_ *testing.T, p *pod) {
		sandbox := p.create("registry.k8s.io/pause:3.10", userland.Spec{})
		sandbox.serve()
		main := p.create("busybox", userland.Spec{Processes: sandbox.Container}).sh("pidof pause; sleep 3600")
		main.Signal(userland.SIGTERM)
		main.want(143, "…")
	})
	for script, want := range map[string]time.Duration{"while :; do sleep 10; done": 10 * time.Second, "sleep 10 & wait": 0} {
		inPod(t, "a trap after "+script, func(t *testing.T, p *pod) {
			main, started := p.create("busybox", userland.Spec{}).sh("trap 'echo bye; exit 0' TERM; "+script), time.Now()
			main.Signal(userland.SIGTERM)
			if main.want(0, "bye\n"); time.Since(started) != want {
				t.Errorf("it ran after %v, want %v", time.Since(started), want)
			}
		})
	}
	inPod(t, "Kill takes an exec's children, and a hook can write to the log", func(_ *testing.T, p *pod) {
		c := p.create("busybox", userland.Spec{})
		main := c.startCommand(userland.Command{})
		exec := c.sh("echo hook >/proc/1/fd/1; sleep 99 & sleep 99 | cat")
		synctest.Wait()
		exec.Kill()
		exec.want(137, "")
		c.sh("pidof sleep cat").want(1, "")
		main.wrote("hook\n")
	})
}

func TestVolumes(t *testing.T) {
	inPod(t, "follow their source, but not under a subPath", func(_ *testing.T, p *pod) {
		config := projected(map[string]string{"color": "red", "old": ""})
		c := p.create("busybox", userland.Spec{Mounts: []vfs.Mount{
			{Path: "/etc/config", Volume: config, ReadOnly: true}, {Path: "/pinned", Volume: config, SubPath: "color", ReadOnly: true},
		}})
		c.startCommand(userland.Command{})
		project(config, map[string]string{"color": "blue", "dir/new": ""})
		c.sh(`cd /etc/config; cat color /pinned; echo; ls . dir; readlink color; echo >color`).
			want(1, "bluered\n.:\ncolor\ndir\n\ndir:\nnew\n..data/color\nsh: can't create color: Read-only file system\n")
	})
	inPod(t, "are shared and outlive a container, whose own files do not", func(t *testing.T, p *pod) {
		shared := vfs.NewVolume(0o777, 0)
		spec := userland.Spec{Mounts: []vfs.Mount{{Path: "/var/run/data", Volume: shared, SubPath: "a/b"}}}
		p.create("debian", spec).sh(`echo kept >/tmp/f; cp /tmp/f /tmp/g; mv /tmp/g /run/data/f; echo >>/etc/passwd; rm /etc/group`).want(0, "")
		p.create("debian", spec).sh(`cat /var/run/data/f; ls /tmp /etc/group; grep -c '^$' /etc/passwd`).want(1, "kept\n/etc/group\n\n/tmp:\n0\n")
		if data, err := shared.ReadFile("a/b/f"); string(data) != "kept\n" {
			t.Errorf("the volume holds %q, %v", data, err)
		}
	})
	inPod(t, "honour users and groups", func(_ *testing.T, p *pod) {
		user, group := int64(1000), int64(3000)
		p.create("busybox", userland.Spec{UID: &user, GID: &group, Groups: []int64{2000}, Mounts: []vfs.Mount{
			{Path: "/data", Volume: vfs.NewVolume(fs.ModeSetgid|0o770, 2000)}, {Path: "/closed", Volume: vfs.NewVolume(0o770, 5)},
		}}).sh(`id; whoami; touch /data/f /x /closed/f; ls -n /data/f; chown 0 /data/f; cd /root`).want(2,
			"uid=1000 gid=3000 groups=3000,2000\nwhoami: unknown uid 1000\ntouch: /x: Permission denied\ntouch: /closed/f: Permission denied\n"+
				"-rw-r--r--    1 1000     2000 …chown: /data/f: Operation not permitted\n…Permission denied\n")
	})
}

func TestIdleContainersCostNothing(t *testing.T) {
	goroutines := func() int {
		synctest.Wait()
		stacks := make([]byte, 1<<20)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "synctest bubble")
	}
	inPod(t, "no goroutine and no timer", func(t *testing.T, p *pod) {
		before := goroutines()
		var mains []process
		for _, image := range []string{"nginx", "redis", "registry.k8s.io/pause", "gcr.io/google-samples/kubernetes-bootcamp:v1"} {
			mains = append(mains, p.create(image, userland.Spec{}).serve())
		}
		for _, script := range []string{"echo hi; sleep infinity", "tail -f /dev/null"} {
			mains = append(mains, p.create("busybox", userland.Spec{}).sh(script))
		}
		p.create("busybox", userland.Spec{}).sh("wget -qO- web").want(0, "…nginx…")
		if after := goroutines(); after != before || p.clock.timers.Load() != 1 {
			t.Errorf("%d more goroutines, and %d timers where wget had the only one", after-before, p.clock.timers.Load())
		}
		mains = append(mains, p.create("busybox", userland.Spec{}).sh("echo hi; sleep 3600"))
		if after := goroutines(); after != before {
			t.Errorf("sleep takes %d goroutines", after-before)
		}
		for _, main := range mains {
			if main.endsWithin(time.Minute) {
				t.Errorf("one ended, after %q", main.out)
			}
		}
	})
}

func TestUsage(t *testing.T) {
	millicores := func(c container, over time.Duration) int64 {
		before := c.Usage().CPU
		time.Sleep(over)
		return int64((c.Usage().CPU - before) * 1000 / over)
	}
	for _, c := range []struct {
		image, script, load string
		limit, least, most  int64
	}{
		{"busybox", "sleep 99", ":", 0, 0, 1},
		{"busybox", "while :; do :; done", ":", 0, 950, 1001},
		{"busybox", "yes >/dev/null", ":", 300, 280, 300},
		{"vish/stress", "", ":", 1000, 990, 1000},
		{"registry.k8s.io/hpa-example", "apache2-foreground", "while sleep 0.01; do wget -qO- web; done", 500, 450, 500},
	} {
		inPod(t, c.image+" "+c.script, func(t *testing.T, p *pod) {
			measured := p.create(c.image, userland.Spec{CPULimit: c.limit})
			if c.script == "" {
				measured.serve("-cpus", "2")
			} else {
				measured.serve("sh", "-c", c.script)
			}
			p.create("busybox", userland.Spec{}).sh(c.load)
			if got := millicores(measured, time.Second); got < c.least || got > c.most {
				t.Errorf("it uses %dm, want %dm to %dm", got, c.least, c.most)
			}
		})
	}
}

func TestReferences(t *testing.T) {
	for reference, want := range map[string]string{
		"nginx": "known", "nginx:1.16.1": "known", "nginx:stable-alpine": "known", "nginx@sha256:00": "known",
		"public.ecr.aws/docker/library/redis:7": "known", "localhost:5000/busybox": "known", "registry.k8s.io/busybox:1.27.2": "known",
		"nginx:1.91": "missing", "nginx:1.161": "missing", "nginx:sometag": "missing", "gcr.io/google-samples/kubernetes-bootcamp:v10": "missing",
		"bitnami/nginx": "unknown", "postgres": "unknown", "": "unknown",
	} {
		got := "unknown"
		if _, ok := images.Lookup(reference); images.Missing(reference) {
			got = "missing"
		} else if ok {
			got = "known"
		}
		if got != want {
			t.Errorf("%q is %s, want %s", reference, got, want)
		}
	}
}

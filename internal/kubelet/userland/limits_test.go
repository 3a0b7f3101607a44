package userland_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func TestTheHostIsOutOfReach(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"secret", "tool"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho reached\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	t.Setenv("HOST_ONLY", "reached")
	t.Setenv("TMPDIR", dir)
	t.Setenv("HOME", dir)
	t.Setenv("PATH", dir)
	cases := []scriptCase{
		{`cat PLACE/secret secret ../../../../PLACE/secret`, 1, "…No such file…No such file…No such file or directory\n"},
		{`read x <PLACE/secret; echo $(<PLACE/secret)`, 0, "…No such file…No such file or directory\n\n"},
		{`ln -s PLACE /tmp/link; cat /tmp/link/secret`, 1, "…No such file or directory\n"},
		{`echo >PLACE/new; mkdir -p PLACE && echo x >PLACE/secret && echo >PLACE/new && rm -r PLACE`, 0, "…No such file or directory\n"},
		{`cd PLACE; pwd; pwd -P`, 0, "…No such file or directory\n/\n/\n"},
		{`for t in e f d r w x s L O G; do [ -$t PLACE/tool ] || [ -$t PLACE ] && echo $t; done; [[ -e PLACE || PLACE -nt /none ]]`, 1, ""},
		{`echo PLACE/*; PWD=PLACE; echo *`, 0, "PLACE/*\n*\n"},
		{`PATH=PLACE; type tool; command -v tool PLACE/tool; tool; PLACE/tool`, 127, "tool: not found\n…command not found\n…No such file or directory\n"},
		{`source PLACE/secret; . secret`, 1, "…No such file…No such file or directory\n"},
		{`cat <(echo a)`, 125, "minikube-api: process substitution is not simulated\n"},
		{`echo "$HOST_ONLY$TMPDIR" $$ $PPID $UID $HOSTNAME ~; mktemp; env | grep -c reached`, 1, " 1 0 0 pod /root\n/tmp/tmp.…\n0\n"},
		{`echo ~www-data; : >/etc/passwd; echo ~root ~nobody; unset HOME; x=a:~root; echo ~ $x`, 0, "/var/www\n~root ~nobody\n~ a:~root\n"},
		{`echo >&7; [ -t 0 ] || [ -t 1 ] || echo none`, 0, "bash: 7: Bad file descriptor\nnone\n"},
	}
	for i, c := range cases {
		cases[i].script = strings.ReplaceAll(c.script, "PLACE", filepath.ToSlash(dir))
		cases[i].output = strings.ReplaceAll(c.output, "PLACE", filepath.ToSlash(dir))
	}
	runScripts(t, "debian", "bash", cases)
	entries, _ := os.ReadDir(dir)
	if secret, _ := os.ReadFile("secret"); len(entries) != 2 || !bytes.Contains(secret, []byte("reached")) {
		t.Errorf("the host's directory now has %v, and its file %q", entries, secret)
	}
}

// TestNoCodeCallsTheHost is the general form of the test above, and covers sockets and processes too.
func TestNoCodeCallsTheHost(t *testing.T) {
	forbidden := regexp.MustCompile(`"(os|os/\w+|syscall|unsafe|plugin|mime|path/filepath|golang.org/x/sys/\w+|mvdan.cc/sh/v3/interp)"|` +
		`\bnet\.(Dial|Listen|Lookup|Resolve|Interface|Default)|\bhttp\.(Get|Post|Head\(|Client|Transport|Default|Serve|Listen|File|Dir)|\btime\.Lo(cal|ad)`)
	top, _ := filepath.Glob("*.go")
	below, _ := filepath.Glob("*/*.go")
	if len(top) == 0 || len(below) == 0 {
		t.Fatal("no source was found")
	}
	for _, name := range slices.Concat(top, below) {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if found := forbidden.Find(source); found != nil && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("%s has %s", name, found)
		}
	}
}

func TestMemoryRunsOut(t *testing.T) {
	for script, limit := range map[string]int64{
		`x=x; while :; do x=$x$x; done`:                         0,
		`set -- x; while :; do set -- "$@" "$@"; done`:          2 << 20,
		`x=$(seq 1000); while :; do eval "v$((i++))=\$x"; done`: 2 << 20,
		`x=$(yes)`:                         2 << 20,
		`echo {1..1000}{1..1000}{1..1000}`: 2 << 20,
		`x=$(seq 200); echo ${x//?/${x//?/${x//?/$x}}}`:   0,
		`echo /*/../*/../*/../*/../*/../*/../*/../*/../*`: 2 << 20,
		`read x </dev/zero`:             400 << 10,
		`tail /dev/zero`:                0,
		`yes | sort`:                    2 << 20,
		`f() { f | f; }; f`:             4 << 20,
		`dd if=/dev/zero bs=1G count=1`: 100 << 20,
		`head -c 9M /dev/zero | base64`: 8 << 20,
	} {
		inPod(t, script, func(t *testing.T, p *pod) {
			main := p.create("debian", userland.Spec{MemoryLimit: limit}).serve("bash", "-c", script)
			if main.want(137, "…"); !main.Exit().OOMKilled {
				t.Error("it is not OOMKilled")
			}
		})
	}
	inPod(t, "simulated use counts against the limit, which can change", func(t *testing.T, p *pod) {
		c := p.create("polinux/stress", userland.Spec{MemoryLimit: 200 << 20})
		main := c.serve("stress", "--vm", "1", "--vm-bytes", "150M", "--vm-hang", "1")
		if got := c.Usage().Memory >> 20; got != 150 {
			t.Errorf("it uses %d MiB", got)
		}
		c.SetLimits(100<<20, 0)
		main.want(137, "stress: info…")
	})
	inPod(t, "all containers together have a ceiling", func(t *testing.T, p *pod) {
		const script = `x=$(head -c 1000000 /dev/zero | tr '\0' x); for i in $(seq 50); do eval "v$i=\$x"; done; sleep 999; :`
		var mains []process
		for range 6 {
			mains = append(mains, p.create("busybox", userland.Spec{}).sh(script))
		}
		killed := 0
		for _, main := range mains {
			if <-main.Done(); main.Exit().OOMKilled {
				killed++
			}
		}
		if killed == 0 || killed > 2 {
			t.Errorf("%d of 6 were killed", killed)
		}
	})
}

func TestRunawaysAreStopped(t *testing.T) {
	runScripts(t, "debian", "bash", []scriptCase{
		{`f() { f; }; f`, 1, "bash: maximum recursion depth reached\n"},
		{`x='eval $x'; eval $x`, 1, "bash: maximum recursion depth reached\n"},
		{`echo '. /tmp/s' >/tmp/s; . /tmp/s`, 1, "bash: maximum recursion depth reached\n"},
		{`f() { echo $(f); }; f`, 0, "bash: can't fork: Resource temporarily unavailable\n…"},
		{`a=a+1; echo $((a))`, 1, "…recursion level exceeded…"},
		{`a=` + strings.Repeat("'('", 3000) + "a" + strings.Repeat("')'", 3000) + `; echo $((a))`, 2, "bash: expression nested too deeply\n"},
		{strings.Repeat("( ", 20000) + ":" + strings.Repeat(" )", 20000), 2, "…nesting is deeper…"},
		{`a=1` + strings.Repeat("+1", 100000) + `; echo $((a))`, 1, "…syntax error…"},
		{strings.Repeat(": && ", 30000) + ":", 2, "…nesting is deeper…"},
		{`x=$(seq 9000); p=${x:0:9000}; echo ${x%$p}`, 125, "…is not simulated\n"},
		{`seq 99999 | tr -d '\n' | grep -E '(.*.*.*){900}x'`, 125, "…is not simulated\n"},
		{`cat /dev/zero >/tmp/f; rm /tmp/f; echo again >/tmp/f; cat /tmp/f`, 0, "cat: write error: No space left on device\nagain\n"},
	})
}

func TestBusyContainersShareABudget(t *testing.T) {
	inPod(t, "and leave room for a probe", func(t *testing.T, p *pod) {
		var mains []process
		var last container
		for range 3 {
			last = p.create("busybox", userland.Spec{})
			mains = append(mains, last.serve("yes"))
		}
		written := func() (size int) {
			synctest.Wait()
			for _, main := range mains {
				size += main.out.size
			}
			return size
		}
		before, started := written(), time.Now()
		if last.sh("cat /etc/hostname").want(0, "pod\n"); time.Since(started) > 0 {
			t.Errorf("the probe waited for %v", time.Since(started))
		}
		time.Sleep(time.Second)
		if rate := written() - before; rate == 0 || rate > 4<<20 {
			t.Errorf("together they write %d bytes a second", rate)
		}
	})
}

// FuzzCommands looks for a script that panics, leaves a goroutine behind, or cannot be killed.
func FuzzCommands(f *testing.F) {
	for _, script := range []string{
		`f() { local a=(1 2); echo "${a[@]/1/$x}" $(( $1 + 1 )); }; f 2 | tr -d 1 >/tmp/f 2>&1 & wait`,
		"case $0 in *) cat <<E\n${x:=y}\nE\n;; esac; trap 'exit 1' 0; [[ a =~ (a) && -f x ]]; [ ! a -o 1 -lt 2 ]",
		`seq 1 2 9 | sed -n 's/\(1\)/\1&/gp' | cut -c1-2 | sort -n | grep -A1 -oe 1 | xargs -I{} printf '%5s' {} | tail -n+1`,
		`cd /tmp; mkdir -p a/b; ln -s a c; cp -rL c d; tar cf - . | tar tf -; chmod -R u+x .; find . -name a; ls -laR; rm -rf *`,
		`echo 'events {} http { server { listen 81; location / { try_files $uri =404; } } }' >/c; nginx -c /c; curl -iL -w '%{http_code}' web:81/`,
		`redis-server --port 1 & sleep 1; redis-cli -p 1 rpush a b; echo 'lrange a 0 -1' | nc -w 1 web 1; dig +short -x 10.96.0.20`,
	} {
		f.Add(script, true)
		f.Add(script, false)
	}
	image := *images.Generic()
	files := map[string]vfs.File{"/dev/null": {Data: []byte("null"), Mode: fs.ModeDevice | 0o666}, "/var/cache/nginx/x": {}, "/run/x": {}, "/tmp/x": {}}
	files["/etc/hosts"] = vfs.File{Data: []byte("10.96.0.20 web\n"), Mode: 0o644}
	for name := range image.Programs {
		files["/bin/"+name] = userland.Binary(name)
	}
	image.Files = vfs.NewVolume(0o755, 0)
	image.Files.Add(files, time.Time{})
	f.Fuzz(func(t *testing.T, script string, bash bool) {
		synctest.Test(t, func(t *testing.T) {
			p := newPod(t)
			c, err := p.runtime.Create(userland.Spec{Image: &image, Network: p.network, MemoryLimit: 16 << 20})
			if err != nil {
				t.Fatal(err)
			}
			out, sh := new(output), map[bool]string{true: "bash", false: "dash"}[bash]
			if main, err := c.Start(userland.Command{Args: []string{sh, "-c", script}, Stdout: io.Discard, Stderr: out}); err == nil {
				process{Process: main}.endsWithin(1100 * time.Millisecond)
			}
			if c.Close(); strings.Contains(out.String(), "minikube-api: internal error in") {
				t.Error(out)
			}
		})
	})
}

package userland_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

func TestEveryShell(t *testing.T) {
	cases := []scriptCase{
		{`echo one; exit 3; echo two`, 3, "one\n"},
		{`i=0; while [ $i -lt 3 ]; do echo "$i"; i=$((i+1)); sleep 1; done`, 0, "0\n1\n2\n"},
		{`until false; do for x in a b; do [ $x = b ] && break 2; echo $x; continue; echo no; done; done`, 0, "a\n"},
		{`if false; then echo a; elif ! true; then echo b; else echo c; fi`, 0, "c\n"},
		{`case web-1 in db*) echo db;; web-[0-9]|x) echo web;; *) echo other;; esac`, 0, "web\n"},
		{`f() { local v=$1; echo $v $#; return 4; echo no; }; v=out; f in more; echo $? $v`, 0, "in 2\n4 out\n"},
		{`x=a/b.tar.gz; echo ${x##*/} ${x%.*} ${x%%.*} ${#x} ${y:-d} ${x#"a/"} "${x%"*"}"`, 0, "b.tar.gz a/b.tar a/b 10 d b.tar.gz a/b.tar.gz\n"},
		{`set -- "a b" c; for p; do echo "$p"; done; shift; echo "$@"`, 0, "a b\nc\nc\n"},
		{`x=1; (x=2; cd /tmp); echo a | read x; echo $x $PWD`, 0, "1 /\n"},
		{`A=1 printenv A; printenv A || echo unset; export B="x y"; printenv B`, 0, "1\nunset\nx y\n"},
		{`echo a >/tmp/f; echo $(cat /tmp/f)b >/tmp/f; echo c >>/tmp/f; cat </tmp/f`, 0, "ab\nc\n"},
		{`{ echo out; echo err >&2; } 2>&1 >/dev/null | tr a-z A-Z`, 0, "ERR\n"},
		{`exec 3>&1 >/tmp/log; echo kept; cat /tmp/log >&3`, 0, "kept\n"},
		{"x=1; cat <<EOF\n$x \\$x\nEOF\ncat <<'EOF'\n$x \\$x\nEOF\ncat <<-EOF\n\tz\n\tEOF\n", 0, "1 $x\n$x \\$x\nz\n"},
		{`printf 'a:b c\nd:e\n' | while IFS=: read -r k v; do printf '%s=%s;' "$k" "$v"; done`, 0, "a=b c;d=e;"},
		{`set -e; false || true; if false; then :; fi; false && true; ! true; echo on; false; echo no`, 1, "on\n"},
		{`set -e; x=$(exit 5); echo no`, 5, ""},
		{`set -o pipefail; false | true`, 1, ""},
		{`IFS=,; x=a,,b; for f in $x; do echo "[$f]"; done`, 0, "[a]\n[]\n[b]\n"},
		{`printf '%.2f|%-3s|%03d|%%\\n\101\n' 3.14159 a 7; printf %d x`, 1, "3.14|a  |007|%\\nA\n…invalid number 'x'\n0"},
		{`trap 'true; exit' EXIT; false`, 1, ""},
		{`set -x; echo hi`, 0, "+ echo hi\nhi\n"},
		{`trap 'echo bye $?' EXIT; exit 7`, 7, "bye 7\n"},
		{`sleep 5 & p=$!; kill $p; wait $p; echo $?; (sleep 1; exit 3) & wait $!`, 3, "143\n"},
		{`cd /tmp; touch b a .c; echo * none* /tm?/a`, 0, "a b none* /tmp/a\n"},
		{`printf 'echo $0 $1' >/tmp/s; chmod +x /tmp/s; /tmp/s a; . /tmp/s; eval 'echo $((2*3))'`, 0, "/tmp/s a\n…sh\n6\n"},
		{`echo true >/tmp/s; /tmp/s`, 126, "…: /tmp/s: Permission denied\n"},
		{`yes | head -n 2`, 0, "y\ny\n"},
		{`[ -d /tmp -a ! -f /tmp ] && [ "" ] || [ ! "" ] && test 2 -ge 1 && [ ! = ! ] && echo ok`, 0, "ok\n"},
		{"echo first\nif then", 2, "first\n…syntax error…"},
		{`nothing; echo $?`, 0, "…: nothing: …not found\n127\n"},
		{`getopts a b 2>/dev/null; echo no`, 125, "minikube-api: the shell's getopts is not simulated\n"},
	}
	runScripts(t, "busybox", "sh", cases)
	runScripts(t, "debian", "sh", cases)
	runScripts(t, "debian", "bash", cases)
}

func TestDialectsDiffer(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`echo {1..3} 'a\tb'; echo -e 'a\tb'; [[ ab == a* ]] && x=a,b && echo "${x//,/$'\n'}"`, 0, "{1..3} a\\tb\na\tb\na\nb\n"},
		{`a=(1 2)`, 2, "sh: syntax error…"},
	})
	runScripts(t, "debian", "sh", []scriptCase{
		{`echo {a,b} 'a\tb'; source x`, 127, "{a,b} a\tb\nsh: source: not found\n"},
	})
	runScripts(t, "bash", "bash", []scriptCase{
		{`a=(foo bar); a+=(baz); i=1; echo ${a[$i]} ${#a[@]} {1..3}; for ((n=0; n<2; n++)); do echo $n; done`, 0, "bar 3 1 2 3\n0\n1\n"},
		{`[[ web-12 =~ -([0-9]+)$ ]] && [[ ${BASH_REMATCH[1]} -gt 9 ]] && cat <<<$(</etc/hostname)`, 0, "pod\n"},
		{`echo ${ }`, 125, "minikube-api: ${ command; } is not simulated\n"},
		{`set -u; echo $nothing; echo no`, 1, "bash: nothing: unbound variable\n"},
	})
}

func TestScriptOnStandardInput(t *testing.T) {
	inPod(t, "by lines", func(_ *testing.T, p *pod) {
		script := "for i in 1 2\ndo echo $i \\\nx\ndone\nread a\nfor read\ncat <<E\n$a\nE\nexit 4"
		p.create("alpine", userland.Spec{}).startCommand(userland.Command{Args: []string{"sh"}, Stdin: strings.NewReader(script)}).
			want(4, "1 x\n2 x\nfor read\n")
	})
}

func TestShellOnTerminal(t *testing.T) {
	inPod(t, "editing and interrupts", func(_ *testing.T, p *pod) {
		keys, keyboard := io.Pipe()
		defer keyboard.Close()
		sh := p.create("busybox", userland.Spec{}).startCommand(userland.Command{Args: []string{"sh"}, Stdin: keys, Terminal: true})
		for _, typed := range []string{"cd /tmq\x7fp\x1b[A\r", "while :; do sleep 9; done\r", "\x03", "echo $?\r", "x\x03", "if true\r", "then (exit 3); fi\r", "\x04"} {
			synctest.Wait()
			if _, err := io.WriteString(keyboard, typed); err != nil {
				t.Error(err)
			}
		}
		sh.want(3, "/ # cd /tmq\b \bp\r\n/tmp # while :; do sleep 9; done\r\n^C\r\n/tmp # echo $?\r\n130\r\n"+
			"/tmp # x^C\r\n/tmp # if true\r\n> then (exit 3); fi\r\n/tmp # ")
	})
}

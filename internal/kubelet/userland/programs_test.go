package userland_test

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

func TestFilePrograms(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`cat /tmp/healthy`, 1, "cat: can't open '/tmp/healthy': No such file or directory\n"},
		{`ls /notexist`, 1, "ls: /notexist: No such file or directory\n"},
		{`cd /tmp; mkdir -p a/b/; echo x >a/b/f; cp -r a c; mv c/b/f c/g; ln -s g c/l; rm -r a; find . ; cat c/l; ls -a c`, 0,
			".\n./c\n./c/b\n./c/g\n./c/l\nx\n.\n..\nb\ng\nl\n"},
		{`cd /tmp; echo hi >f; chmod 640 f; chown 33:users f; chmod u+x,g-r f; ls -l f`, 0, "-rwx------    1 www-data users            3 Jan  1 00:00 f\n"},
		{`mkdir /tmp/d; touch /tmp/d/f; rmdir /tmp/d; rm /tmp/d; mv /tmp/d /tmp/d/e; cp -r /tmp/d /tmp/d`, 1, "…not empty\n…Is a directory\n…Invalid argument\n…into itself\n"},
		{`ln -s loop /tmp/loop; cat /tmp/loop`, 1, "…Too many levels of symbolic links\n"},
		{`mkdir /tmp/a /tmp/b; echo x >/tmp/a/f; tar czf - /tmp/a 2>/dev/null | tar -xmf - -C /tmp/b; cat /tmp/b/tmp/a/f`, 0, "x\n"},
		{`(sleep 1; tar czf - etc) | true`, 0, ""},
		{`echo 1 >/tmp/f; tail -n+1 -F /tmp/f & sleep 2; echo 2 >>/tmp/f; sleep 2`, 0, "1\n2\n"},
		{`cp /bin/echo /tmp/say; /tmp/say hi; rm /bin/cat; cat`, 127, "hi\nsh: cat: not found\n"},
		{`basename /a/b.c .c; dirname /a/b/; dirname x; dirname /x; which ls; readlink -f /usr/bin/env`, 0, "b\n/a\n.\n/\n/bin/ls\n/bin/env\n"},
		{`dd if=/dev/zero of=/tmp/z bs=1k count=3; wc -c </tmp/z`, 0, "3+0 records in\n3+0 records out\n3072\n"},
	})
	runScripts(t, "ubuntu", "sh", []scriptCase{
		{`cat /x; ls /x`, 2, "cat: /x: No such file or directory\nls: cannot access '/x': No such file or directory\n"},
	})
}

func TestTextPrograms(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`cat /etc/passwd | cut -f 1 -d ':' | head -2; echo a=b=c | cut -d= -f2-; echo abc | cut -c1,3`, 0, "root\ndaemon\nb=c\nac\n"},
		{`seq 8 11 | sort -rn | tail -n 3 | tee /tmp/f | wc -l; sort /tmp/f; printf 'a\na\nb\n' | uniq -c`, 0, "3\n10\n8\n9\n      2 a\n      1 b\n"},
		{`seq 20 | grep -c 1; seq 3 | grep -vn 2; echo 'a+b' | grep -o 'a+'; echo AB | grep -iE '^(a|b)+$'; echo | grep x`, 1, "11\n1:1\n3:3\na+\nAB\n"},
		{`echo 'a^b$c' | grep '^a^b$c$'`, 0, "a^b$c\n"},
		{`echo a-b-c | sed 's/-/[&]/; s|\(a\)\(.\)|\2\1|g'; seq 3 | sed -n 2p; seq 2 >/tmp/f; sed -i /1/d /tmp/f; cat /tmp/f`, 0, "[a-]b-c\n2\n2\n"},
		{`echo ' a  b c' | awk '{print $2, $NF}'; echo abc | rev; echo 'a  b' | tr -s ' '; echo a1b | tr -dc a-z`, 0, "b c\ncba\na b\nab"},
		{`echo -n admin | base64; echo YWRtaW4= | base64 -d | md5sum; expr 6 \* 7; seq 3 | xargs -n2 echo`, 0, "YWRtaW4=\n21232f297a57a5a743894a0e4a801fc3  -\n42\n1 2\n3\n"},
	})
}

func TestSystemPrograms(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`date; sleep 1.5m; date +%FT%T; hostname; hostname -i; whoami; uname -sn`, 0, "Sat Jan  1 00:00:00 UTC 2000\n2000-01-01T00:01:30\npod\n10.244.0.5\nroot\nLinux pod\n"},
		{`mount | grep -v shm`, 0, "none on / type simulated (rw)\nnone on /etc/resolv.conf type simulated (ro)\n"},
		{`env -i A=1 /bin/env; timeout 1 sleep 5; echo $?; date +%S`, 0, "A=1\n143\n01\n"},
		{`sleep 99 & sleep 1; ps; killall sleep; wait $!`, 143, "PID   USER     TIME  COMMAND\n    1 root      0:00 sh -c …\n    2 root      0:00 sleep 99\n    4 root      0:00 ps\n"},
	})
	inPod(t, "pi", func(_ *testing.T, p *pod) {
		p.create("perl:5.34.0", userland.Spec{}).sh(`perl -Mbignum=bpi -wle 'print bpi(2000)'`).want(0, "3.14159265358979323846…4780275901\n")
	})
}

func TestWhatIsNotSimulatedSaysSo(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`curl web`, 127, "sh: curl: not found\n"},
		{`vi 2>/dev/null`, 125, "minikube-api: the program vi is not simulated\n"},
		{`ls -Z`, 125, "minikube-api: ls -Z is not simulated\n"},
		{`cat /proc/cpuinfo`, 125, "minikube-api: /proc/cpuinfo is not simulated\n"},
		{`echo | awk 'BEGIN{exit}'`, 125, "minikube-api: awk … is not simulated\n"},
		{`date "$(printf '\033[2J\n.')"`, 125, `minikube-api: date \x1b[2J\n. is not simulated` + "\n"},
	})
}

func TestNameLookups(t *testing.T) {
	runScripts(t, "busybox:1.28", "sh", []scriptCase{
		{`nslookup web.default`, 0, "Server:    10.96.0.10\nAddress 1: 10.96.0.10\n\nName:      web.default\nAddress 1: 10.96.0.20 web.default.svc.cluster.local\n"},
		{`nslookup db`, 1, "…nslookup: can't resolve 'db'\n"},
	})
	runScripts(t, "busybox", "sh", []scriptCase{
		{`nslookup web.default.svc.cluster.local`, 0, "…Name:\tweb.default.svc.cluster.local\nAddress: 10.96.0.20\n\n"},
		{`nslookup web.default`, 1, "…NXDOMAIN\n\n"},
	})
	runScripts(t, "registry.k8s.io/e2e-test-images/agnhost:2.39", "sh", []scriptCase{
		{`dig +short web; dig +short +search web; nslookup web.default`, 0, "10.96.0.20\nServer:…Address: 10.96.0.20\n\n"},
	})
}

func TestClientsThatFail(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`wget -qO- db:80`, 1, "wget: bad address 'db:80'\n"},
		{`wget -qO- web`, 1, "wget: can't connect to remote host (10.96.0.20): Connection refused\n"},
		{`wget --spider --timeout=1 walled; date +%S`, 0, "Connecting to walled (10.96.0.66:80)\nwget: download timed out\n01\n"},
		{`nc -zv -w 2 walled 80`, 1, "nc: walled (10.96.0.66:80): Connection timed out\n"},
		{`ping -c 2 web; ping -q -c 3 -W 1 walled`, 1, "PING web (10.96.0.20)…seq=1 …2 packets received, 0% packet loss\n…3 packets transmitted, 0 packets received, 100% packet loss\n"},
		{`sleep 99 | nc -l -p 80 >/dev/null & sleep 1; wget -q -T 3 web`, 1, "wget: download timed out\n"},
	})
	runScripts(t, "curlimages/curl", "sh", []scriptCase{
		{`curl db; curl web; curl -s -m 2 -w '%{http_code}\n' walled`, 28, "curl: (6) Could not resolve host: db\ncurl: (7) Failed to connect to web port 80…\n000\n"},
	})
}

package images

import (
	"fmt"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/shell"
)

// A base is the distribution that an image is built on. The zero one is none, as for an image of one program.
type base struct {
	binaries map[string]string
	files    map[string]string
	links    map[string]string
	sh       shell.Dialect
	busybox  bool
}

const (
	commonPrograms = `[ awk base64 basename cat chgrp chmod chown chroot cksum clear cmp comm cp cut date dd df diff dirname
		dmesg du echo egrep env expand expr factor false fgrep find fold getopt grep groups gunzip gzip head hostid hostname id
		install link ln logger login ls md5sum mkdir mkfifo mknod mktemp more mount mv nice nl nohup nproc nsenter od passwd
		paste pidof printenv printf pwd readlink realpath rev rm rmdir sed seq setsid sh sha1sum sha256sum sha512sum shred shuf
		sleep sort split stat stty su sum sync tac tail tar tee test timeout touch tr true truncate tty umount uname uniq unlink
		unshare wc which who whoami xargs yes zcat flock`
	busyboxPrograms = commonPrograms + ` addgroup adduser arp arping ash bc bunzip2 busybox bzip2 cal crond crontab dc dos2unix
		free fuser hexdump ifconfig ip iostat kill killall less lsof nc netstat nslookup pgrep ping ping6 pkill pmap ps pstree
		reboot reset route strings sysctl time top traceroute tree unzip uptime usleep vi watch wget whois xxd`
	debianPrograms = commonPrograms + ` apt apt-cache apt-get bash dash dpkg findmnt getent groupadd ldd lscpu mawk perl
		runuser script tput useradd usermod`
	procpsPrograms = `free kill pgrep pkill ps sysctl top uptime vmstat watch`
)

func directories(files map[string]string, names string) map[string]string {
	for name := range strings.FieldsSeq(names) {
		files[name+"/"] = ""
	}
	return files
}

func busybox() base {
	return base{
		busybox: true, sh: shell.Ash,
		binaries: map[string]string{"/bin": busyboxPrograms + " ftpd httpd telnet"},
		files: directories(map[string]string{
			"/etc/passwd": "root:x:0:0:root:/root:/bin/sh\ndaemon:x:1:1:daemon:/usr/sbin:/bin/false\nbin:x:2:2:bin:/bin:/bin/false\n" +
				"sys:x:3:3:sys:/dev:/bin/false\nsync:x:4:100:sync:/bin:/bin/sync\nmail:x:8:8:mail:/var/spool/mail:/bin/false\n" +
				"www-data:x:33:33:www-data:/var/www:/bin/false\noperator:x:37:37:Operator:/var:/bin/false\n" +
				"nobody:x:65534:65534:nobody:/home:/bin/false\n",
			"/etc/group": "root:x:0:\ndaemon:x:1:\nbin:x:2:\nsys:x:3:\nwheel:x:10:\nwww-data:x:33:\nusers:x:100:\nnobody:x:65534:\n",
		}, "/home /lib /root /tmp /usr/sbin /var/spool /var/www"),
		links: map[string]string{"/usr/bin/env": "../../bin/env"},
	}
}

// A service is an account that an image adds for its server.
type service struct {
	name string
	id   int64
}

func withAccounts(files map[string]string, services []service) map[string]string {
	for _, s := range services {
		files["/etc/passwd"] += fmt.Sprintf("%s:x:%d:%[2]d::/home/%[1]s:/bin/false\n", s.name, s.id)
		files["/etc/group"] += fmt.Sprintf("%s:x:%d:\n", s.name, s.id)
	}
	return files
}

func alpine(services ...service) base {
	return base{
		busybox: true, sh: shell.Ash,
		binaries: map[string]string{"/bin": busyboxPrograms, "/sbin": "apk", "/usr/bin": "env getent ldd"},
		files: directories(withAccounts(map[string]string{
			"/etc/passwd":     "root:x:0:0:root:/root:/bin/sh\nbin:x:1:1:bin:/bin:/sbin/nologin\nnobody:x:65534:65534:nobody:/:/sbin/nologin\n",
			"/etc/group":      "root:x:0:root\nbin:x:1:\nwheel:x:10:root\nnobody:x:65534:\n",
			"/etc/os-release": "NAME=\"Alpine Linux\"\nID=alpine\n",
		}, services), "/home /lib /media /mnt /opt /root /run /srv /tmp /usr/local/bin /usr/share /var/lib /var/log /var/tmp"),
		links: map[string]string{"/var/run": "../run"},
	}
}

func debian(services ...service) base {
	return base{
		sh:       shell.Dash,
		binaries: map[string]string{"/usr/bin": debianPrograms},
		files: directories(withAccounts(map[string]string{
			"/etc/passwd": "root:x:0:0:root:/root:/bin/bash\ndaemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin\n" +
				"www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin\nnobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n",
			"/etc/group":      "root:x:0:\ndaemon:x:1:\nwww-data:x:33:\nusers:x:100:\nnogroup:x:65534:\n",
			"/etc/os-release": "NAME=\"Debian GNU/Linux\"\nID=debian\n",
		}, services), `/boot /home /media /mnt /opt /root /run /srv /tmp /usr/lib /usr/local/bin /usr/sbin /usr/share
			/var/lib /var/log /var/tmp`),
		links: map[string]string{"/bin": "usr/bin", "/sbin": "usr/sbin", "/lib": "usr/lib", "/var/run": "/run"},
	}
}

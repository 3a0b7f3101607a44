package programs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/shell"
)

// All returns the programs, by name.
func All() map[string]userland.Program {
	all := map[string]userland.Program{
		"awk": awk, "base64": base64Program, "basename": basename, "cat": cat, "chmod": chmod, "chown": chown,
		"clear": clearScreen, "cp": cp, "curl": curl, "cut": cut, "date": date, "dd": dd, "dig": dig, "dirname": dirname,
		"egrep": grep, "env": env, "envsubst": envsubst, "expr": expr, "fgrep": grep, "find": find, "getent": getent,
		"grep": grep, "head": head, "hostname": hostname, "id": id, "killall": killall, "ln": ln, "ls": ls,
		"md5sum": checksum(md5.New), "mkdir": mkdir, "mktemp": mktemp, "mount": mount, "mv": mv, "nc": nc, "nohup": nohup,
		"nslookup": nslookup, "perl": perl, "pidof": pidof, "ping": ping, "pkill": killall, "printenv": printenv, "ps": ps,
		"readlink": readlink, "realpath": realpath, "rev": rev, "rm": rm, "rmdir": rmdir, "sed": sed, "seq": seq,
		"sha1sum": checksum(sha1.New), "sha256sum": checksum(sha256.New), "sleep": sleep, "sort": sortLines,
		"stress": stress, "sync": syncDisks, "tail": tail, "tar": tarProgram, "tee": tee, "timeout": timeout,
		"touch": touch, "tr": tr, "uname": uname, "uniq": uniq, "wc": wc, "wget": wget, "which": which,
		"whoami": whoami, "xargs": xargs, "yes": yes,
	}
	for _, name := range []string{"[", "echo", "false", "kill", "printf", "pwd", "test", "true"} {
		all[name] = shell.Builtin(name)
	}
	return all
}

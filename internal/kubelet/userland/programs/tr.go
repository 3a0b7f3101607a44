package programs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

func tr(p *userland.Process) int {
	line := flags.Parse(p, "+d s c").Need(1)
	from, to := characters(p, line.Args[0]), characters(p, line.Args[len(line.Args)-1])
	if line.Has("c") {
		from = slices.DeleteFunc(characters(p, "\x00-\xff"), func(c byte) bool { return slices.Contains(from, c) })
	}
	translates := len(line.Args) > 1 && !line.Has("d") && len(to) > 0
	if !translates && !line.Has("d") && !line.Has("s") {
		return p.Fail(1, "missing operand")
	}
	if len(line.Args) == 1 {
		to = from
	}
	deletes, squeezes, last := line.Has("d"), line.Has("s"), -1
	for b := make([]byte, 4096); ; {
		n, err := p.Stdin().Read(b)
		var out []byte
		for _, c := range b[:n] {
			i := bytes.LastIndexByte(from, c)
			if i >= 0 && translates {
				c = to[min(i, len(to)-1)]
			}
			if i >= 0 && deletes || squeezes && int(c) == last && slices.Contains(to, c) {
				continue
			}
			out, last = append(out, c), int(c)
		}
		if p.Print(string(out)); err != nil {
			return 0
		}
	}
}

var characterNames = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`, `\000`, "\x00", `\0`, "\x00",
	"[:upper:]", "A-Z", "[:lower:]", "a-z", "[:digit:]", "0-9", "[:alpha:]", "A-Za-z", "[:alnum:]", "0-9A-Za-z",
	"[:space:]", "\t-\r ", "[:blank:]", "\t ")

// characters expands one of tr's sets.
func characters(p *userland.Process, set string) (all []byte) {
	spelled := characterNames.Replace(set)
	if len(spelled) > 256 || strings.Contains(spelled, "[:") || strings.Count(spelled, `\`) > strings.Count(set, `\\`) {
		p.Refuse("with the set " + set)
	}
	for i := 0; i < len(spelled); i++ {
		first := spelled[i]
		if i+2 < len(spelled) && spelled[i+1] == '-' {
			i += 2
		}
		for c := int(first); c <= int(spelled[i]); c++ {
			all = append(all, byte(c))
		}
	}
	return all
}

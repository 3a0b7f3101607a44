package programs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/regex"
)

var (
	awkPrint = regexp.MustCompile(`^\s*(?:/([^/]*)/)?\s*\{\s*print\s*((?:\$(?:\d{1,4}|NF)\s*,\s*)*\$(?:\d{1,4}|NF))?\s*;?\s*\}\s*$`)
	awkField = regexp.MustCompile(`\d+|NF`)
)

// awk runs only the program that picks columns: /pattern/ {print $1, $NF}.
func awk(p *userland.Process) int {
	line := flags.Parse(p, "+F=").Need(1)
	program, separator := awkPrint.FindStringSubmatch(line.Args[0]), line.String("F", " ")
	if program == nil || len(separator) != 1 || len(line.Args[0]) > 256 {
		p.Refuse("beyond {print $1, $2}")
	}
	filter, err := regex.Compile(p, program[1])
	if err != nil {
		return p.Fail(2, "bad regex: %v", err)
	}
	columns := awkField.FindAllString(cmp.Or(program[2], "$0"), -1)
	return eachLine(p, line.Args[1:], func(text string) {
		if !filter.Match(text) {
			return
		}
		p.Allocate(16 * len(text))
		defer p.Free(16 * len(text))
		fields := strings.Split(text, separator)
		if separator == " " {
			fields = strings.Fields(text)
		}
		fields = slices.Insert(fields, 0, text)
		for i, column := range columns {
			n, err := strconv.Atoi(column)
			if err != nil { // It is NF.
				n = len(fields) - 1
			}
			if i > 0 {
				p.Print(" ")
			}
			if n < len(fields) {
				p.Print(fields[n])
			}
		}
		p.Print("\n")
	})
}

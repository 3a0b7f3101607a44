package programs

import (
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// expr does one operation of arithmetic.
func expr(p *userland.Process) int {
	if len(p.Args) != 4 || len(p.Args[2]) != 1 || !strings.ContainsAny(p.Args[2], "+-*/%") {
		p.Refuse("beyond one of + - * / %")
	}
	a, errLeft := strconv.Atoi(p.Args[1])
	b, errRight := strconv.Atoi(p.Args[3])
	if errLeft != nil || errRight != nil {
		return p.Fail(2, "non-numeric argument")
	}
	results := map[string]int{"+": a + b, "-": a - b, "*": a * b}
	if b != 0 {
		results["/"], results["%"] = a/b, a%b
	}
	result, ok := results[p.Args[2]]
	if !ok {
		return p.Fail(2, "division by zero")
	}
	if p.Printf("%d\n", result); result == 0 {
		return 1
	}
	return 0
}

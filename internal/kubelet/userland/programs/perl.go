package programs

import (
	"math/big"
	"regexp"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

var printPi = regexp.MustCompile(`^\s*print\s+bpi\((\d{1,4})\);?\s*$`)

// perl runs one script, that of the documentation's first Job: perl -Mbignum=bpi -wle 'print bpi(2000)'.
func perl(p *userland.Process) int {
	line := flags.Parse(p, "M= w l e=")
	script := printPi.FindStringSubmatch(line.String("e", ""))
	if script == nil || line.String("M", "") != "bignum=bpi" {
		p.Refuse("beyond printing pi")
	}
	digits := max(2, flags.Int(p, script[1]))
	p.Compute(time.Duration(digits*digits) * time.Microsecond)
	p.Print(pi(p, digits))
	if line.Has("l") {
		p.Print("\n")
	}
	return 0
}

// pi is rounded to so many digits, by Machin's formula: π = 16 arctan(1/5) − 4 arctan(1/239).
func pi(p *userland.Process, digits int) string {
	const guard = 1e10
	one := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits-1)), nil)
	one.Mul(one, big.NewInt(guard))
	sum := big.NewInt(guard / 2)
	addArctan := func(factor, x int64) {
		power := new(big.Int).Mul(one, big.NewInt(factor))
		power.Quo(power, big.NewInt(x))
		for n := int64(1); power.Sign() != 0; n += 2 {
			p.Work(1)
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-x*x))
		}
	}
	addArctan(16, 5)
	addArctan(-4, 239)
	return "3." + sum.Quo(sum, big.NewInt(guard)).String()[1:]
}

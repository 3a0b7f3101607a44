package programs

import (
	"errors"
	"math"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// ping is BusyBox's. The simulated network takes no time.
func ping(p *userland.Process) int {
	line := flags.Parse(p, "c= W= q 4").Need(1)
	host, count := line.Args[0], line.Int("c", math.MaxInt)
	addresses, err := p.Resolve(host)
	if err != nil {
		return p.Fail(1, "bad address '%s'", host)
	}
	p.Printf("PING %s (%s): 56 data bytes\n", host, addresses[0])
	p.Handle(userland.SIGINT, func() { count = 0 })
	sent, received := 0, 0
	for sent < count {
		if err := p.Ping(addresses[0]); errors.Is(err, errors.ErrUnsupported) {
			return userland.StatusNotSimulated
		} else if err == nil {
			if received++; !line.Has("q") {
				p.Printf("64 bytes from %s: seq=%d ttl=64 time=0.000 ms\n", addresses[0], sent)
			}
		}
		if sent++; sent < count {
			p.Sleep(time.Second)
		} else if received == 0 {
			p.Sleep(line.Duration("W", 10*time.Second))
		}
	}
	p.Printf("\n--- %s ping statistics ---\n%d packets transmitted, %d packets received, %d%% packet loss\n",
		host, sent, received, 100*(sent-received)/max(sent, 1))
	if received == 0 {
		return 1
	}
	return 0
}

package programs

import (
	"io"
	"net/netip"
	"strconv"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// nc is BusyBox's.
func nc(p *userland.Process) int {
	line := flags.Parse(p, "l p= z v n w=")
	if line.Has("l") {
		return ncListen(p, line)
	}
	host, port := line.Need(2).Args[0], portNumber(p, line.Args[1])
	addresses, err := p.Resolve(host)
	if err != nil {
		return p.Fail(1, "bad address '%s'", host)
	}
	address, patience := netip.AddrPortFrom(addresses[0], port), line.Duration("w", flags.Forever)
	conn, err := p.Dial(address, patience)
	switch {
	case err != nil && line.Has("v"):
		return p.Fail(1, "%s (%s): %s", host, address, reason(err))
	case err != nil:
		return 1
	case line.Has("v"):
		p.Eprintf("%s (%s) open\n", host, address)
	}
	if !line.Has("z") {
		relay(p, conn, patience)
	}
	return 0
}

func portNumber(p *userland.Process, text string) uint16 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		p.Fatal(1, "bad port '%s'", text)
	}
	return uint16(port)
}

// ncListen serves one connection, and then exits.
func ncListen(p *userland.Process, line flags.Line) int {
	if !line.Has("p") {
		p.Refuse("-l without -p")
	}
	taken := false
	at := netip.AddrPortFrom(netip.IPv4Unspecified(), portNumber(p, line.String("p", "")))
	if _, err := p.Listen(at, func(thread *userland.Process, conn userland.Conn) {
		if !taken {
			taken = true
			relay(thread, conn, line.Duration("w", flags.Forever))
			p.Terminate(0)
		}
	}); err != nil {
		return p.Fail(1, "bind: Address already in use")
	}
	return userland.Idle
}

// relay copies both ways until the other end closes, or until patience runs out after standard input has ended.
func relay(p *userland.Process, conn userland.Conn, patience time.Duration) {
	// Either side may break off, and that is no error.
	if err := p.Go(func(sender *userland.Process) {
		_, _ = io.Copy(conn.For(sender), sender.Stdin())
		conn.For(sender).CloseWrite()
		if patience < flags.Forever {
			conn.SetTimeout(patience)
		}
	}); err != nil {
		p.Fatal(1, "can't fork: %v", err)
	}
	_, _ = io.Copy(p.Stdout(), conn)
}

package servers

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

type redisClient struct {
	p    *userland.Process
	conn userland.Conn
	in   *redisReader
}

func redisCLI(p *userland.Process) int {
	line := flags.Parse(p, "+h= p= a= raw no-auth-warning")
	host, port := line.String("h", "127.0.0.1"), line.Int("p", 6379)
	c := redisClient{p: p}
	addresses, err := p.Resolve(host)
	if err == nil {
		c.conn, err = p.Dial(netip.AddrPortFrom(addresses[0], uint16(port)), flags.Forever)
	}
	if err != nil {
		p.Eprintf("Could not connect to Redis at %s:%d: %v\n", host, port, err)
		return 1
	}
	c.in = newRedisReader(p, c.conn)
	if password := line.String("a", p.Getenv("REDISCLI_AUTH")); password != "" {
		if reply := c.ask([]string{"AUTH", password}); reply.kind == '-' {
			p.Eprintf("AUTH failed: %s\n", reply.text)
		}
	}
	raw := line.Has("raw") || !p.Stdout().IsTerminal()
	if len(line.Args) > 0 {
		c.show(c.ask(line.Args), raw)
		return 0
	}
	for {
		if p.Stdin().IsTerminal() {
			p.Printf("%s:%d> ", host, port)
		}
		typed, err := p.Stdin().ReadLine()
		words := redisWords(typed)
		if len(words) > 0 && (strings.EqualFold(words[0], "exit") || strings.EqualFold(words[0], "quit")) {
			return 0
		}
		if len(words) > 0 {
			c.show(c.ask(words), raw)
		}
		if err != nil {
			return 0
		}
	}
}

func (c redisClient) ask(command []string) (reply redisMessage) {
	c.in.release()
	_, err := io.WriteString(c.conn, redisArray(command))
	if err == nil {
		reply, err = c.in.read(true)
	}
	if err != nil {
		c.p.Fatal(1, "Error: Server closed the connection")
	}
	return reply
}

// show prints a reply for a person, or if raw, for a script.
func (c redisClient) show(reply redisMessage, raw bool) {
	text := reply.text
	switch {
	case reply.kind == '-' && strings.HasSuffix(text, "is not simulated") && !c.p.Stdin().IsTerminal():
		c.p.Fatal(userland.StatusNotSimulated, "%s", text)
	case raw && (reply.isNil || reply.kind == '*'):
		text = strings.Join(reply.items, "\n")
	case raw:
	case reply.isNil:
		text = "(nil)"
	case reply.kind == '-':
		text = "(error) " + text
	case reply.kind == ':':
		text = "(integer) " + text
	case reply.kind == '$':
		text = strconv.Quote(text)
	case reply.kind == '*':
		var rows []string
		for i, item := range reply.items {
			rows = append(rows, fmt.Sprintf("%d) %q", i+1, item))
		}
		text = cmp.Or(strings.Join(rows, "\n"), "(empty array)")
	}
	c.p.Print(text + "\n")
}

package programs

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// A question is the command line of an nslookup.
type question struct {
	resolver   userland.Resolver
	kind, name string
}

func readQuestion(p *userland.Process) question {
	line := flags.ParseGo(p, "type= query=", p.Args[1:]).Need(1)
	q := question{resolver: p.Resolver(), kind: recordKind(p, line.String("type", line.String("query", "A"))), name: line.Args[0]}
	if len(line.Args) > 1 {
		q.resolver.Server = nameServer(p, line.Args[1])
	}
	if _, err := netip.ParseAddr(q.name); err == nil {
		q.kind, q.resolver.Search = "PTR", nil
	}
	return q
}

func recordKind(p *userland.Process, kind string) string {
	if kind = strings.ToUpper(kind); kind != "A" && kind != "SRV" && kind != "PTR" {
		p.Refuse("for records of type " + kind)
	}
	return kind
}

func nameServer(p *userland.Process, name string) netip.Addr {
	addresses, err := p.Resolve(name)
	if err != nil {
		p.Fatal(1, "bad address '%s'", name)
	}
	return addresses[0]
}

const noServer = ";; connection timed out; no servers could be reached\n"

func printRecords(p *userland.Process, records []userland.Record) {
	for _, r := range records {
		switch r.Kind {
		case "A":
			p.Printf("Name:\t%s\nAddress: %s\n", r.Name, r.Value)
		case "SRV":
			p.Printf("%s\tservice = %s\n", r.Name, recordData(r))
		case "CNAME":
			p.Printf("%s\tcanonical name = %s\n", r.Name, recordData(r))
		default:
			p.Printf("%s\tname = %s\n", r.Name, recordData(r))
		}
	}
	p.Print("\n")
}

func recordData(r userland.Record) string {
	switch r.Kind {
	case "A":
		return r.Value
	case "SRV":
		return fmt.Sprintf("0 100 %d %s.", r.Port, r.Value)
	}
	return r.Value + "."
}

// nslookup is BusyBox's since 1.29. It tries no search domain for a name with a dot, and for one without, it
// tries all, and fails if any does. That is why Kubernetes' documentation asks for busybox:1.28.
func nslookup(p *userland.Process) (status int) {
	q := readQuestion(p)
	names := q.resolver.Candidates(q.name)
	if strings.Contains(q.name, ".") {
		names = []string{strings.TrimSuffix(q.name, ".")}
	} else if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return name == q.name })
	}
	p.Printf("Server:\t\t%s\nAddress:\t%[1]s:53\n\n", q.resolver.Server)
	for _, name := range names {
		switch records, err := p.Query(q.resolver.Server, q.kind, name); {
		case errors.Is(err, userland.ErrNoSuchName):
			p.Printf("** server can't find %s: NXDOMAIN\n\n", name)
			status = 1
		case err != nil:
			p.Print(noServer)
			return 1
		default:
			printRecords(p, records)
		}
	}
	return status
}

// OldNslookup is BusyBox's up to 1.28, which asks the C library.
func OldNslookup(p *userland.Process) int {
	q := readQuestion(p)
	if q.kind == "SRV" {
		p.Refuse("-type")
	}
	describe := func(number int, address string) {
		if names, _ := p.Query(q.resolver.Server, "PTR", address); len(names) > 0 { // It need not have one.
			address += " " + names[0].Value
		}
		p.Printf("Address %d: %s\n", number, address)
	}
	p.Printf("Server:    %s\n", q.resolver.Server)
	describe(1, q.resolver.Server.String())
	p.Print("\n")
	addresses, err := p.Resolve(q.name)
	if err != nil {
		return p.Fail(1, "can't resolve '%s'", q.name)
	}
	p.Printf("Name:      %s\n", q.name)
	for i, address := range addresses {
		describe(i+1, address.String())
	}
	return 0
}

// BindNslookup is that of the package dnsutils.
func BindNslookup(p *userland.Process) int {
	q := readQuestion(p)
	records, err := p.Search(q.resolver, q.kind, q.name)
	if err != nil && !errors.Is(err, userland.ErrNoSuchName) {
		p.Print(noServer)
		return 1
	}
	p.Printf("Server:\t\t%s\nAddress:\t%[1]s#53\n\n", q.resolver.Server)
	if err != nil {
		p.Printf("** server can't find %s: NXDOMAIN\n\n", q.name)
		return 1
	}
	printRecords(p, records)
	return 0
}

func dig(p *userland.Process) int {
	q, short := question{resolver: p.Resolver(), kind: "A"}, slices.Contains(p.Args, "+short")
	if !slices.Contains(p.Args, "+search") {
		q.resolver.Search = nil
	}
	for _, arg := range p.Args[1:] {
		switch {
		case arg == "+short" || arg == "+search" || arg == "-t":
		case arg == "-x":
			q.kind = "PTR"
		case strings.HasPrefix(arg, "@"):
			q.resolver.Server = nameServer(p, arg[1:])
		case slices.Contains(strings.Fields("A AAAA ANY CNAME MX NS PTR SOA SRV TXT"), strings.ToUpper(arg)):
			q.kind = recordKind(p, arg)
		case strings.HasPrefix(arg, "+") || strings.HasPrefix(arg, "-") || q.name != "":
			p.Refuse(arg)
		default:
			q.name = arg
		}
	}
	records, err := p.Search(q.resolver, q.kind, q.name)
	switch {
	case err != nil && !errors.Is(err, userland.ErrNoSuchName):
		p.Print(noServer)
		return 9
	case short:
	case err != nil:
		p.Print(";; ->>HEADER<<- opcode: QUERY, status: NXDOMAIN\n")
	default:
		p.Print(";; ->>HEADER<<- opcode: QUERY, status: NOERROR\n\n;; ANSWER SECTION:\n")
	}
	for _, r := range records {
		if !short {
			p.Printf("%s. 30 IN %s ", r.Name, r.Kind)
		}
		p.Print(recordData(r) + "\n")
	}
	return 0
}

func getent(p *userland.Process) int {
	args := flags.Parse(p, "").Need(1).Args
	if args[0] != "hosts" || len(args) != 2 {
		p.Refuse("beyond hosts NAME")
	}
	addresses, err := p.Resolve(args[1])
	if err != nil {
		return 2
	}
	for _, address := range addresses {
		p.Printf("%-15s %s\n", address, args[1])
	}
	return 0
}

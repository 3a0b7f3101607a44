package userland

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Resolver is the settings in a container's /etc/resolv.conf.
type Resolver struct {
	Server netip.Addr
	Search []string
	Dots   int // a name with fewer is tried in the domains of Search first
}

// dnsTimeout is how long a resolver waits for a server that does not answer.
const dnsTimeout = 5 * time.Second

// Resolver reads /etc/resolv.conf.
func (p *Process) Resolver() Resolver {
	r := Resolver{Dots: 1}
	for line := range strings.Lines(p.readSettings("/etc/resolv.conf")) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case fields[0] == "nameserver" && !r.Server.IsValid():
			r.Server, _ = netip.ParseAddr(fields[1]) // A bad line is skipped.
		case fields[0] == "search":
			r.Search = fields[1:]
		case fields[0] == "options":
			for _, option := range fields[1:] {
				if dots, err := strconv.Atoi(strings.TrimPrefix(option, "ndots:")); err == nil {
					r.Dots = dots
				}
			}
		}
	}
	if !r.Server.IsValid() {
		r.Server = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return r
}

// Candidates lists the full names that a name may stand for, in the order in which they are tried.
func (r Resolver) Candidates(name string) (names []string) {
	if full, ok := strings.CutSuffix(name, "."); ok {
		return []string{full}
	}
	for _, domain := range r.Search {
		names = append(names, name+"."+strings.TrimSuffix(domain, "."))
	}
	if strings.Count(name, ".") >= r.Dots {
		return slices.Insert(names, 0, name)
	}
	return append(names, name)
}

// Query asks a name server about one full name. One that cannot be reached takes a while to give up on.
func (p *Process) Query(server netip.Addr, kind, name string) (records []Record, err error) {
	err = p.call(func(ctx context.Context) (err error) {
		records, err = p.container.spec.Network.Query(ctx, server, kind, strings.ToLower(name))
		return err
	})
	if err != nil && !errors.Is(err, ErrNoSuchName) {
		p.Sleep(dnsTimeout)
	}
	return records, err
}

// Search asks about each candidate for a name, until one has records.
func (p *Process) Search(r Resolver, kind, name string) ([]Record, error) {
	const maxName = 254
	if len(name) > maxName {
		return nil, ErrNoSuchName
	}
	for _, candidate := range r.Candidates(name) {
		records, err := p.Query(r.Server, kind, candidate)
		if len(records) > 0 || err != nil && !errors.Is(err, ErrNoSuchName) {
			return records, err
		}
	}
	return nil, ErrNoSuchName
}

// Resolve finds the addresses of a host as the C library does: in the name itself, in /etc/hosts, and then by DNS.
func (p *Process) Resolve(host string) (addresses []netip.Addr, err error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	for line := range strings.Lines(p.readSettings("/etc/hosts")) {
		entry, _, _ := strings.Cut(line, "#")
		if fields := strings.Fields(entry); len(fields) > 1 && slices.Contains(fields[1:], host) {
			if address, err := netip.ParseAddr(fields[0]); err == nil && address.Is4() {
				return []netip.Addr{address}, nil
			}
		}
	}
	records, err := p.Search(p.Resolver(), "A", host)
	for _, record := range records {
		if address, err := netip.ParseAddr(record.Value); err == nil {
			addresses = append(addresses, address)
		}
	}
	if err == nil && len(addresses) == 0 {
		err = ErrNoSuchName
	}
	return addresses, err
}

package kinds

import (
	"net/netip"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

// ip lets odd spellings such as 010.0.0.1 pass with a warning, as the older fields of the API do.
func (p place) ip(ip string) bool {
	errs := validation.IsValidIPForLegacyField(p.path, ip, false, nil)
	p.add(errs)
	p.warnOfIP(ip)
	return len(errs) == 0
}

func (p place) cidr(cidr string) bool {
	errs := validation.IsValidCIDRForLegacyField(p.path, cidr, false, nil)
	p.add(errs)
	p.warnOfCIDR(cidr)
	return len(errs) == 0
}

// warnOfIP and warnOfCIDR point out an odd spelling. Given what it cannot read, the library would write to the log.
func (p place) warnOfIP(ip string) {
	if parseIP(ip).IsValid() {
		p.warnAll(validation.GetWarningsForIP(p.path, ip))
	}
}

func (p place) warnOfCIDR(cidr string) {
	if _, _, err := netutils.ParseCIDRSloppy(cidr); err == nil {
		p.warnAll(validation.GetWarningsForCIDR(p.path, cidr))
	}
}

// routableIP checks for an address that means the same machine wherever it is used.
func (p place) routableIP(ip string) {
	if p.ip(ip) {
		p.is(ip, routable)
	}
}

func routable(ip string) []string {
	if a := parseIP(ip); a.IsUnspecified() || a.IsLoopback() || a.IsLinkLocalUnicast() || a.IsLinkLocalMulticast() {
		return []string{"may not be an unspecified, loopback or link-local address"}
	}
	return nil
}

// parseIP reads the odd spellings too. What is no address at all gives the zero value.
func parseIP(ip string) netip.Addr {
	address, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(ip))
	return address.Unmap()
}

func notAnIP(host string) []string {
	if len(validation.IsValidIPForLegacyField(nil, host, false, nil)) == 0 {
		return []string{"must be a DNS name, not an IP address"}
	}
	return nil
}

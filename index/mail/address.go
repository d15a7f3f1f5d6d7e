package mail

import (
	"errors"
	"net/netip"
	"slices"
	"syscall"
)

var errPrivate = errors.New("it is at a private address, which is fetched only with --allow-private")

// reserved lists what is not on the public internet, beyond what netip knows as such. The IPv6
// ranges among them can carry an IPv4 address.
var reserved = func() (prefixes []netip.Prefix) {
	for _, prefix := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"::/64", "64:ff9b:1::/48", "100::/64", "2001::/23", "2001:db8::/32", "2002::/16", "fec0::/10",
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(prefix))
	}
	return prefixes
}()

// translated holds the IPv4 internet on a network that has only IPv6.
var translated = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(ip netip.Addr) bool {
	if ip = ip.Unmap().WithZone(""); translated.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// refusePrivate is a dialer's Control. It sees the very address that is about to be connected
// to, so neither a name nor a redirect can get around it.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
		return errPrivate
	}
	return nil
}

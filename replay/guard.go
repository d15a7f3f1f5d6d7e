package replay

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"

	"revenant/replay/internal/address"
)

// proxyName is the UI's host through the proxy.
const proxyName = "revenant"

// A host is a Host header, with its name in lower case and without brackets or a final dot.
type host struct{ name, port string }

func parseHost(header string) (h host, valid bool) {
	h.name = strings.ToLower(header)
	if colon := strings.LastIndexByte(h.name, ':'); colon > strings.LastIndexByte(h.name, ']') {
		h.name, h.port = h.name[:colon], h.name[colon+1:]
	}
	h.name = strings.Trim(h.name, "[].")
	return h, strings.Trim(h.port, "0123456789") == ""
}

func (h host) isLoopback() bool {
	if h.name == "localhost" || strings.HasSuffix(h.name, address.Domain) {
		return true
	}
	ip, isIP := h.ip()
	return isIP && (ip.IsLoopback() || ip.IsUnspecified())
}

func (h host) ip() (netip.Addr, bool) {
	if !strings.Contains(h.name, ":") && strings.Trim(h.name, "0123456789.") != "" {
		return netip.Addr{}, false // spares the common case an error value
	}
	ip, err := netip.ParseAddr(h.name)
	return ip.Unmap(), err == nil
}

// hostNames returns the names in the options, and beyond loopback the machine's own too.
func hostNames(o Options) []string {
	var names []string
	for _, given := range o.Hosts {
		h, _ := parseHost(given)
		names = append(names, h.name)
	}
	if machine, err := os.Hostname(); err == nil && !o.Loopback {
		machine = strings.ToLower(machine)
		names = append(names, machine, machine+".local")
	}
	return names
}

// isOwnName reports whether a direct request may use a name. A page that has rebound its own name
// to this server sends that name, and can send neither an IP address nor none.
func (h *Handler) isOwnName(name string) bool {
	_, isIP := host{name: name}.ip()
	return isIP || name == "" || name == "localhost" || slices.Contains(h.options.Hosts, name)
}

// isOwnThroughProxy reports whether a proxied request is for this server, and so is not replayed.
func (h *Handler) isOwnThroughProxy(target host) bool {
	if target.name == proxyName {
		return true
	}
	samePort := target.port == h.options.Port || target.port == "" && h.options.Port == "80"
	_, isIP := target.ip()
	return samePort && (target.isLoopback() || isIP && !h.options.Loopback || slices.Contains(h.options.Hosts, target.name))
}

func refuseHost(w http.ResponseWriter, unknown host) {
	http.Error(w, fmt.Sprintf("This server does not answer to the name %q. If the name is its own, start it with --host and that name.", unknown.name), http.StatusForbidden)
}

// Authorize reports whether a request has the password, if one is set. If it has not, Authorize
// asks for it. ServeHTTP does this itself: call it for a CONNECT.
func (h *Handler) Authorize(w http.ResponseWriter, r *http.Request) bool {
	if h.options.Password == "" {
		return true
	}
	field, challenge, status := "Authorization", "WWW-Authenticate", http.StatusUnauthorized
	if isProxied(r) {
		field, challenge, status = "Proxy-Authorization", "Proxy-Authenticate", http.StatusProxyAuthRequired
	}
	_, password := credentials(r, field)
	given, wanted := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(h.options.Password))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return true
	}
	w.Header().Set(challenge, `Basic realm="Revenant", charset="UTF-8"`)
	http.Error(w, "This archive needs its password. Any user name will do.", status)
	return false
}

func credentials(r *http.Request, field string) (user, password string) {
	values := r.Header[field]
	if values == nil {
		return "", ""
	}
	user, password, _ = (&http.Request{Header: http.Header{"Authorization": values}}).BasicAuth()
	return user, password
}

var crossOrigin = http.NewCrossOriginProtection()

// guardOwnPage keeps other pages from framing or embedding the UI and the APIs, and from posting
// to them. It reports whether the request may go on; the UI checks the token of one that does.
func (h *Handler) guardOwnPage(w http.ResponseWriter, r *http.Request) bool {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	switch {
	case isRead(r):
		return true
	case h.options.ReadOnly:
		http.Error(w, "This archive is served read-only.", http.StatusForbidden)
	case crossOrigin.Check(r) != nil:
		http.Error(w, "Only Revenant's own pages can change a setting.", http.StatusForbidden)
	default:
		return true
	}
	return false
}

func isRead(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

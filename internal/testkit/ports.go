package testkit

import (
	"net"
	"strconv"
	"testing"
)

// FreePorts returns ports on loopback that were free a moment ago, for a server that cannot
// choose its own.
func FreePorts(tb testing.TB, count int) []string {
	tb.Helper()
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			tb.Fatal(err)
		}
		defer listener.Close()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

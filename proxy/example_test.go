package proxy_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"revenant/index"
	"revenant/proxy"
	"revenant/replay"
)

// This example adds a folder with one page to a new archive, and asks for that page at its
// original HTTPS address through the proxy.
func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "proxy-example")
	check(err)
	defer os.RemoveAll(dir)

	site := filepath.Join(dir, "site")
	check(os.Mkdir(site, 0o700))
	check(os.WriteFile(filepath.Join(site, "index.html"), []byte("<h1>Welcome to my home page</h1>"), 0o600))

	archive, err := index.Create(filepath.Join(dir, "archive"))
	check(err)
	defer archive.Close()
	_, err = archive.Add(context.Background(), []string{site}, index.AddOptions{
		BaseURL:  "https://home.example/",
		Captured: time.Date(1999, time.March, 14, 12, 0, 0, 0, time.UTC),
	})
	check(err)

	// Start the proxy on a free loopback port.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	_, port, err := net.SplitHostPort(listener.Addr().String())
	check(err)
	handler, err := replay.NewHandler(archive, replay.Options{Loopback: true, Port: port})
	check(err)
	ca, err := proxy.LoadCA(filepath.Join(dir, "config"))
	check(err)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- proxy.Serve(ctx, listener, handler, ca) }()

	// The client sends every request to the proxy, and trusts its certificate authority.
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(ca.PEM())
	client := &http.Client{Transport: &http.Transport{
		Proxy:           http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()}),
		TLSClientConfig: &tls.Config{RootCAs: trusted},
	}}
	response, err := client.Get("https://home.example/")
	check(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	check(err)
	fmt.Println(response.Header.Get("Memento-Datetime"))
	fmt.Println(string(page))

	// Serve must have returned before the archive is closed.
	stop()
	check(<-ended)
	// Output:
	// Sun, 14 Mar 1999 12:00:00 GMT
	// <h1>Welcome to my home page</h1>
}

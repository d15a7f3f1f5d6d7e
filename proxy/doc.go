// Package proxy serves a [replay.Handler] as an HTTP and HTTPS proxy, and as an ordinary web
// server, on one port. A browser that uses the proxy sees archived sites at their original URLs.
// The proxy never opens a connection of its own, so no request reaches the live web.
//
// To start, make a handler with [replay.NewHandler], get a certificate authority from [LoadCA],
// and pass both to [Serve] with a listener. Put the listener's port in [replay.Options.Port], so
// that the proxy recognises requests for itself.
//
// The proxy answers HTTPS with certificates that the authority signs, so a client must trust
// [CA.PEM], which is also served at /ca.pem. Through the proxy, the archive's home page is
// http://revenant/.
//
// Unlike a plain http.Server, Serve accepts the malformed requests that old browsers and old links
// produce, such as a path with a space or a stray %.
package proxy

// Package replay serves an [index.Archive] over HTTP, as if its sites were live. It never fetches
// anything from the live web.
//
// To start, open an archive with [index.Open], pass it to [NewHandler], and give the [Handler] to
// an [http.Server] as its only handler. Set [Options.Loopback] if the server listens on loopback,
// and otherwise [Options.Password] or [Options.Public].
//
// The handler offers three ways to reach an archived page:
//
//   - A wayback path, such as /web/2009/http://example.org/, works in any client. The page's links
//     are rewritten, and it never runs with the UI's origin. With id_ after the date, the payload is
//     unchanged.
//   - A site origin, such as http://example-org--2009.localhost:8080/, gives each site its own
//     paths, cookies and storage. Browsers on the same machine are sent there from a wayback path.
//   - A proxy request, such as GET http://example.org/, gets the capture with its links as they
//     were. Package revenant/proxy adds HTTPS to this.
//
// It also serves the pages for exploring the archive at /, the CDX API at /cdx, Memento TimeMaps
// at /web/timemap/, and JSON under /api/.
package replay

// Remembers, across pages and sites, that the reader has closed the banner. Pages at wayback paths
// share one store. Elsewhere each site has its own, so the server remembers it.

const closedKey = "revenant-banner-closed";
const fetchAtStart = self.fetch.bind(self); // The page may replace fetch.

async function askClosed(method) {
  const response = await fetchAtStart(`${settings.server}${reserved}closed`, { method, keepalive: true });
  return response.json();
}

async function wasClosed() {
  if (settings.way !== "path") return askClosed("GET").catch(() => false);
  return stores.localStorage.get(closedKey) !== null;
}

function rememberClosed(isClosed) {
  if (settings.way !== "path") askClosed(isClosed ? "PUT" : "DELETE").catch(() => {});
  else throws(() => stores.localStorage.set(closedKey, isClosed ? "true" : null)); // The store may be full.
}
